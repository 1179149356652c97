import { exportComparison, KIND_LABELS } from '../../compare/export-comparison.js';
import { noteOn, readReport } from '../../compare/report.js';
import type { Cause, OwnRecordsets } from '../../engine/compare/causes.js';
import { openComparison, type CompareRequest, type Comparison } from '../../engine/compare/comparison.js';
import { readDifferences, type Difference } from '../../engine/compare/differences.js';
import { KINDS } from '../../engine/compare/statement.js';
import { describeRecord } from '../../engine/describe-record.js';
import type { Attribute } from '../../engine/model.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import type { ExportFormatName } from '../../records/export.js';
import { withApplication } from '../application.js';
import { inColumns } from '../columns.js';
import { formatFor, writeExport } from '../export-file.js';
import { print, say } from '../terminal.js';

const SHOWN_OF_EACH = 10;

interface CompareOptions extends CompareRequest {
  readonly json?: boolean;
  readonly format?: ExportFormatName;
  readonly output?: string;
}

export async function compare(name: string, { json, format, output, ...request }: CompareOptions): Promise<void> {
  const chosen = (json || format || output !== undefined) && formatFor(json ? 'json' : format, output);
  await withApplication(async ({ services, context, table }) => {
    const found = await table(name);
    const comparison = await openComparison(context, await services.get(ModelService).current(context), found, request);
    if (comparison.key.length === 0)
      throw new UserError(`${found.name} has no primary key. Name the attributes that identify a record with --key.`);
    for (const warning of comparison.warnings) say(`warning: ${warning}`);
    if (chosen) await writeExport(await exportComparison(comparison, chosen), output);
    else print(await summary(comparison));
  });
}

async function summary(comparison: Comparison): Promise<string> {
  const { table, key, before, after } = comparison;
  const { counts, movements, causes } = await readReport(comparison);
  const tally = [...KINDS, 'unchanged' as const].map((kind) => `${formatCount(counts[kind])} ${kind}`).join(', ');
  const totals = movements.map((each) => [each.attribute.name, each.before, each.after, each.movement]);
  const records: string[] = [];
  for (const kind of KINDS) {
    const first = await readDifferences(comparison, [kind], 0, SHOWN_OF_EACH);
    records.push(...first.map((difference) => differenceLine(comparison, difference)));
    const more = counts[kind] - first.length;
    if (more > 0) records.push(`And ${formatCount(more)} more ${kind}. Add --output to write them all.`);
  }
  const paragraphs = [
    `${table.name} from ${before.label} to ${after.label}, by ${key.map(({ name }) => name).join(' and ')}: ${tally}.`,
    totals.length > 0 && inColumns(['Total', 'Before', 'After', 'Movement'], totals),
    records.join('\n'),
    causes.flatMap(causeLines).join('\n'),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

function differenceLine({ attributes, key, compared }: Comparison, difference: Difference): string {
  const { kind, before, after, changedIds } = difference;
  const describe = (some: readonly Attribute[], values = after ?? before): string =>
    describeRecord(
      some,
      some.map((each) => values?.[attributes.indexOf(each)] ?? null),
    );
  if (kind !== 'changed') return `${KIND_LABELS[kind]} ${describe([...key, ...compared])}`;
  const changed = compared.filter(({ id }) => changedIds.includes(id));
  return `${KIND_LABELS[kind]} ${describe(key)}: from ${describe(changed, before)} to ${describe(changed)}`;
}

function causeLines(cause: Cause): string[] {
  const { table, reader, before, after, definitions } = cause;
  const lines = [
    ...listed('Only before', before),
    ...listed('Only after', after),
    ...[noteOn(cause) ?? []].flat(),
    ...definitions.map(({ subject, field, change, before: was, after: is }) => {
      const values =
        was === null && is === null ? '' : field ? ` from ${was ?? 'none'} to ${is ?? 'none'}` : `: ${was ?? is}`;
      return `${[subject, field].filter(Boolean).join(': ')} was ${change}${values}`;
    }),
  ];
  if (lines.length === 0) return [];
  return [
    reader ? `${table.name}, an input of ${reader.name}:` : `${table.name}:`,
    ...lines.map((line) => `  ${line}`),
  ];
}

function listed(heading: string, { count, named }: OwnRecordsets): string[] {
  const each = named.map(({ id, kind, fileName }) => `recordset ${id} (${fileName ?? kind})`);
  const more = count > named.length ? ` and ${formatCount(count - named.length)} more` : '';
  return count === 0 ? [] : [`${heading}: ${each.join(', ')}${more}`];
}
