import { z } from 'zod';
import { exportComparison } from '../../compare/export-comparison.js';
import { noteOn, readReport } from '../../compare/report.js';
import type { Cause, OwnRecordsets } from '../../engine/compare/causes.js';
import { openComparison, type CompareRequest, type Comparison } from '../../engine/compare/comparison.js';
import { countDifferences, readDifferences } from '../../engine/compare/differences.js';
import type { Side } from '../../engine/compare/sides.js';
import { KINDS, type Kind } from '../../engine/compare/statement.js';
import { byId } from '../../engine/model.js';
import { jsonRecordWriter } from '../../formats/export/write-json.js';
import { EXPORT_FORMATS } from '../../formats/write-table.js';
import { EXPORT_FORMAT_NAMES } from '../../records/export.js';
import { sendDownload } from '../../records/send-download.js';
import { outdatedPage } from '../cursor.js';
import { JsonText, operation, type Call } from '../operation.js';
import { withMember } from '../record-json.js';
import { LIMIT, text, VALUES } from '../schemas.js';

const COMPARED = z.strictObject({
  from: text('The id of a recordset, or a moment. Unless given, what came before "to".'),
  to: text('The id of a recordset, a moment, or "now". Unless given, the latest.'),
  key: z.array(z.string()).optional().describe('The attributes that identify a record. Unless given, the primary key.'),
  ignore: z.array(z.string()).optional().describe('Attributes whose changes do not count.'),
});

const SIDE = z.object({
  label: z.string(),
  recordset: z.int().nullable().describe('Null where it is the whole table at a moment.'),
  records: z.int(),
});

const OWN_RECORDSETS = z
  .object({ count: z.int(), ids: z.array(z.int()).describe('The first few.') })
  .describe('The recordsets that only this side has.');

const TEXT = z.string().nullable();

const CAUSE = z.object({
  table: z.string(),
  inputOf: TEXT.describe('Null for the compared table.'),
  before: OWN_RECORDSETS,
  after: OWN_RECORDSETS,
  note: TEXT,
  withheld: z.boolean().describe('You may not see its definitions and inputs.'),
  definitions: z.array(z.object({ subject: TEXT, change: z.enum(KINDS), field: TEXT, before: TEXT, after: TEXT })),
});

const REPORT = z
  .object({
    ...{ before: SIDE, after: SIDE, key: z.array(z.string()), warnings: z.array(z.string()) },
    ...{ added: z.int(), removed: z.int(), changed: z.int(), unchanged: z.int() },
    changes: z.array(z.object({ attribute: z.string(), records: z.int() })).describe('Which attributes changed.'),
    totals: z.array(z.object({ attribute: z.string(), before: z.string(), after: z.string(), movement: z.string() })),
    causes: z.array(CAUSE).describe('What differs in the table, and in each input that differs.'),
  })
  .meta({ id: 'Comparison' });

const DIFFERENCE = z.object({
  kind: z.enum(KINDS),
  attributes: z.array(z.string()).describe('Those that changed.'),
  before: VALUES.nullable(),
  after: VALUES.nullable(),
});

export const COMPARE = [
  operation({
    id: 'compare',
    method: 'GET',
    path: '/tables/:table/compare',
    needs: 'view',
    summary: 'Compare two recordsets or moments',
    description: 'How many records differ, how each total moved, and which definitions and inputs differ.',
    query: COMPARED,
    reply: REPORT,
    async perform(call): Promise<z.output<typeof REPORT>> {
      const comparison = await open(call, call.query);
      const { before, after, key, compared, warnings } = comparison;
      const { counts, movements, causes } = await readReport(comparison);
      return {
        ...{
          before: sideJson(before),
          after: sideJson(after),
          key: key.map(({ name }) => name),
          warnings: [...warnings],
        },
        ...counts,
        changes: compared
          .map(({ id, name }) => ({ attribute: name, records: counts.changes[id] ?? 0 }))
          .filter(({ records }) => records > 0),
        totals: movements.map((movement) => ({ ...movement, attribute: movement.attribute.name })),
        causes: causes.map(causeJson),
      };
    },
  }),
  operation({
    id: 'listDifferences',
    method: 'GET',
    path: '/tables/:table/compare/records',
    needs: 'view',
    summary: "Read a page of a comparison's records",
    description: 'The added, then the removed, then the changed, each in the order that they were made.',
    query: COMPARED.extend({
      kind: z.enum(KINDS).optional().describe('Only those of this kind.'),
      limit: LIMIT,
      page: z
        .string()
        .regex(/^\d{1,15}\.\d{1,10}$/, 'must be the "next" of a page.')
        .optional()
        .describe('The "next" of the page before.'),
    }),
    reply: z.object({
      total: z.int(),
      next: z.string().nullable(),
      warnings: z.array(z.string()),
      records: z.array(DIFFERENCE),
    }),
    async perform(call) {
      const { kind, limit, page, ...request } = call.query;
      const comparison = await open(call, request);
      const { attributes, model, after, warnings } = comparison;
      const { dataVersion } = after.pinned;
      const [offset = 0, basis = dataVersion] = page?.split('.').map(Number) ?? [];
      if (basis !== dataVersion) throw outdatedPage();
      const kinds: readonly Kind[] = kind ? [kind] : KINDS;
      const counts = await countDifferences(comparison);
      const total = kinds.reduce((sum, each) => sum + counts[each], 0);
      const write = jsonRecordWriter(attributes, model.system.timeZone);
      const records = (await readDifferences(comparison, kinds, offset, limit)).map((found) => {
        const names = JSON.stringify(found.changedIds.map((id) => byId(attributes, id).name));
        const [was, is] = [found.before, found.after].map((values) => values && write(values));
        return `{"kind":"${found.kind}","attributes":${names},"before":${was},"after":${is}}`;
      });
      const next = offset + limit < total ? `${offset + limit}.${dataVersion}` : null;
      return new JsonText(withMember({ total, next, warnings }, 'records', `[${records.join(',')}]`));
    },
  }),
  operation({
    id: 'downloadDifferences',
    method: 'GET',
    path: '/tables/:table/compare/download',
    needs: 'view',
    summary: "Download a comparison's records as one file",
    description: 'Past the Table Download Limit it is refused, never cut short.',
    query: COMPARED.extend({ format: z.enum(EXPORT_FORMAT_NAMES).default('csv') }),
    reply: EXPORT_FORMAT_NAMES.map((format) => EXPORT_FORMATS[format].mediaType.split(';')[0] ?? ''),
    async perform(call) {
      const [{ response }, { format, ...request }] = [call, call.query];
      const { model, table } = await call.table();
      const file = await exportComparison(await open(call, request), format, model.system.tableDownloadLimit);
      await sendDownload(response, `Changes in ${table.name}.${file.extension}`, file.mediaType, () =>
        file.writeTo(response),
      );
    },
  }),
];

async function open(call: Call, request: CompareRequest): Promise<Comparison> {
  const { model, table } = await call.table();
  return openComparison(call.context, model, table, request);
}

function sideJson({ label, recordset, pinned }: Side): z.output<typeof SIDE> {
  return { label, recordset: recordset?.id ?? null, records: pinned.records };
}

function causeJson(cause: Cause): z.output<typeof CAUSE> {
  const { table, reader, before, after, definitions, isWithheld } = cause;
  const own = ({ count, named }: OwnRecordsets): z.output<typeof OWN_RECORDSETS> => ({
    count,
    ids: named.map(({ id }) => id),
  });
  return {
    ...{ table: table.name, inputOf: reader?.name ?? null, before: own(before), after: own(after) },
    ...{ note: noteOn(cause), withheld: isWithheld, definitions: [...definitions] },
  };
}
