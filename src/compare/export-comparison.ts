import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Comparison } from '../engine/compare/comparison.js';
import { countDifferences, streamDifferences, type Difference } from '../engine/compare/differences.js';
import { KINDS } from '../engine/compare/statement.js';
import { column } from '../engine/storage/physical.js';
import { recordsSql } from '../engine/storage/records.js';
import { tooLongForExcel, tooManyForExcel } from '../formats/export/excel-refusals.js';
import type { ExportAttribute, TextRow } from '../formats/export/export-format.js';
import { jsonRecordWriter } from '../formats/export/write-json.js';
import { MAX_EXCEL_RECORDS } from '../formats/limits.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import { isText } from '../platform/value-type.js';
import { sql } from '../platform/sql.js';
import { pastDownloadLimit, tooLongSql, type Export, type ExportFormatName } from '../records/export.js';

export const KIND_LABELS = { added: 'Added', removed: 'Removed', changed: 'Changed' } as const;

/** With a `limit`, as for a download, every refusal comes here. Without one it may come from `writeTo`, before any output. */
export async function exportComparison(
  comparison: Comparison,
  format: ExportFormatName,
  limit?: number,
): Promise<Export> {
  if (limit !== undefined || format === 'xlsx') {
    const { added, removed, changed } = await countDifferences(comparison);
    const count = added + removed + changed;
    if (limit !== undefined && count > limit) throw pastDownloadLimit(count, limit);
    if (format === 'xlsx') await requireFitForExcel(comparison, count);
  }
  const { extension, mediaType, write } = EXPORT_FORMATS[format];
  const settings = { timeZone: comparison.model.system.timeZone, title: `Changes in ${comparison.table.name}` };
  const writeTo = (output: Writable): Promise<void> =>
    streamDifferences(comparison, (batches) =>
      pipeline(
        format === 'json'
          ? asJson(comparison, batches)
          : write(headings(comparison), asRows(comparison, batches), settings),
        output,
      ),
    );
  return { extension, mediaType, writeTo };
}

async function requireFitForExcel({ context, attributes, before, after }: Comparison, count: number): Promise<void> {
  if (count > MAX_EXCEL_RECORDS) throw tooManyForExcel();
  const texts = attributes.filter(({ type }) => isText(type));
  if (texts.length === 0) return;
  const values = texts.map(({ id, name }) => ({ value: column(id), label: name }));
  const both = sql`${recordsSql(before.pinned, texts)} union all ${recordsSql(after.pinned, texts)}`;
  const [[name] = []] = await context.db.textRows(tooLongSql(values, both));
  if (name != null) throw tooLongForExcel(name);
}

function headings({ key, compared }: Comparison): ExportAttribute[] {
  return [
    { name: 'Change', type: 'string' },
    ...key,
    { name: 'Changed attributes', type: 'string' },
    ...compared.flatMap(({ name, type }) => ['before', 'after'].map((side) => ({ name: `${name} ${side}`, type }))),
  ];
}

/** One for each difference, with each attribute's two values side by side. */
async function* asRows(comparison: Comparison, batches: AsyncIterable<Difference[]>): AsyncGenerator<TextRow[]> {
  const { attributes, key, compared } = comparison;
  const names = new Map(attributes.map(({ id, name }) => [id, name]));
  const [keyAt = [], comparedAt = []] = [key, compared].map((some) => some.map((each) => attributes.indexOf(each)));
  for await (const batch of batches) {
    yield batch.map(({ kind, before, after, changedIds }) => [
      KIND_LABELS[kind],
      ...keyAt.map((at) => (after ?? before)?.[at] ?? null),
      changedIds.map((id) => names.get(id)).join(', ') || null,
      ...comparedAt.flatMap((at) => [before?.[at] ?? null, after?.[at] ?? null]),
    ]);
  }
}

async function* asJson(
  { attributes, model }: Comparison,
  batches: AsyncIterable<Difference[]>,
): AsyncGenerator<string> {
  const record = jsonRecordWriter(attributes, model.system.timeZone);
  let [text, open, isFirst] = [`{"${KINDS[0]}":[`, 0, true];
  const moveTo = (kind: number): void => {
    for (; open < kind; isFirst = true) text += `],\n"${KINDS[++open]}":[`;
  };
  for await (const batch of batches) {
    for (const { kind, before, after } of batch) {
      moveTo(KINDS.indexOf(kind));
      const json =
        before && after ? `{"before":${record(before)},"after":${record(after)}}` : record(before ?? after ?? []);
      text += `${isFirst ? '' : ','}\n${json}`;
      isFirst = false;
    }
    yield text;
    text = '';
  }
  moveTo(KINDS.length - 1);
  yield `${text}]}\n`;
}
