import { z } from 'zod';
import { RecordService, VERSIONS_SHOWN, type OpenRecord } from '../../changes/record.service.js';
import { countRows } from '../../engine/reading/count.js';
import { readRows } from '../../engine/reading/page.js';
import type { Reading } from '../../engine/reading/reading.js';
import { readTotals } from '../../engine/reading/totals.js';
import { EXPORT_FORMATS } from '../../formats/write-table.js';
import { EXPORT_FORMAT_NAMES, prepareExport, requireWithinLimit } from '../../records/export.js';
import { sendDownload } from '../../records/send-download.js';
import { CHOICES, FILTERED, readChosen } from '../choices.js';
import { basisOf, outdatedPage, readCursor, writeCursor } from '../cursor.js';
import { JsonText, operation, type Call } from '../operation.js';
import {
  RECORD,
  recordJson,
  rowsJson,
  STATE,
  stateOf,
  valuesWriter,
  versionWriter,
  withMember,
} from '../record-json.js';
import { LIMIT, NEXT, numberIn, pageOf, text, TIME, VALUES } from '../schemas.js';

const PAGED = CHOICES.extend({
  limit: LIMIT,
  page: text('The "next" or "previous" of a page of the same query, or "last".'),
});

const WARNINGS = z.array(z.string()).optional().describe('With asOf: what has since been overwritten in place.');

const PAGE = z
  .object({
    total: z.int().nullable().describe('Null where counting would hold back the records: ask for the totals.'),
    next: z.string().nullable(),
    previous: z.string().nullable(),
    warnings: WARNINGS,
    records: z.array(RECORD),
  })
  .meta({ id: 'Page' });

const PAST_VERSION = z.object({
  state: STATE,
  recordset: z.int(),
  kind: z.string().describe('run, import or manual.'),
  by: z.string(),
  time: TIME,
  note: z.string().nullable(),
  file: z.string().nullable(),
  overwritten: z.object({ by: z.string(), time: TIME }).nullable().describe('The last change that was made in place.'),
  values: VALUES,
});

export const RECORDS = [
  operation({
    id: 'listRecords',
    method: 'GET',
    path: '/tables/:table/records',
    needs: 'view',
    summary: 'Read a page of records',
    description: 'Unless they are sorted, they come in the order that they were made.',
    query: PAGED,
    reply: PAGE,
    perform: (call) => readPage(call, call.query),
  }),
  operation({
    id: 'searchRecords',
    method: 'POST',
    path: '/tables/:table/search',
    needs: 'view',
    summary: 'Read a page of records, with the query in the body',
    description: 'For a filter that is too long for an address.',
    body: PAGED,
    reply: PAGE,
    perform: (call) => readPage(call, call.body),
  }),
  operation({
    id: 'getTotals',
    method: 'GET',
    path: '/tables/:table/totals',
    needs: 'view',
    summary: 'Count the records and total their amounts',
    query: z.strictObject(FILTERED),
    reply: z.object({
      count: z.int(),
      warnings: WARNINGS,
      totals: VALUES.describe('Null for a column that is no amount.'),
    }),
    async perform(call) {
      const reading = await readChosen(call, call.query);
      const [count, totals] = await Promise.all([countRows(reading), readTotals(reading)]);
      return new JsonText(
        withMember({ count, warnings: warningsOf(reading) }, 'totals', valuesWriter(reading)(totals)),
      );
    },
  }),
  operation({
    id: 'downloadRecords',
    method: 'GET',
    path: '/tables/:table/download',
    needs: 'view',
    summary: 'Download the records as one file',
    description: 'It is streamed, as of one moment. Past the Table Download Limit it is refused, never cut short.',
    query: CHOICES.extend({ format: z.enum(EXPORT_FORMAT_NAMES).default('csv') }),
    reply: EXPORT_FORMAT_NAMES.map((format) => EXPORT_FORMATS[format].mediaType.split(';')[0] ?? ''),
    async perform(call) {
      const [{ response }, { format, ...chosen }] = [call, call.query];
      const reading = await readChosen(call, chosen);
      await requireWithinLimit(reading, (await call.table()).model.system.tableDownloadLimit);
      const file = await prepareExport(reading, format);
      const name = `${reading.screen.title}.${file.extension}`;
      await sendDownload(response, name, file.mediaType, () => file.writeTo(response));
    },
  }),
  operation({
    id: 'getRecord',
    method: 'GET',
    path: '/tables/:table/records/:uid',
    needs: 'view',
    summary: 'Read one record',
    description: 'Its "state" says whether it still stands.',
    reply: RECORD,
    perform: async (call) => recordJson(await openRecord(call)),
  }),
  operation({
    id: 'getRecordHistory',
    method: 'GET',
    path: '/tables/:table/records/:uid/history',
    needs: 'view',
    summary: "Read a record's versions",
    description: `Newest first, ${VERSIONS_SHOWN} to a page.`,
    query: z.strictObject({ before: z.int().min(1).optional().describe('The "next" of the page before.') }),
    reply: z.object({ next: NEXT, versions: z.array(PAST_VERSION) }),
    async perform(call) {
      const record = await openRecord(call, call.query.before);
      const { items, next } = pageOf(record.versions, VERSIONS_SHOWN, ({ version }) => version);
      const write = versionWriter(record);
      const versions = items.map((entry) => {
        const { recordsetId, kind, actorName, time, note, fileName, overwritten, values } = entry;
        const facts = {
          ...{ state: stateOf(entry), recordset: recordsetId, kind, by: actorName, time, note, file: fileName },
          overwritten: overwritten && { by: overwritten.actorName, time: overwritten.time },
        };
        return withMember(facts, 'values', write(values));
      });
      return new JsonText(withMember({ next }, 'versions', `[${versions.join(',')}]`));
    },
  }),
];

export async function openRecord(call: Call, before?: number): Promise<OpenRecord> {
  const { table } = await call.table();
  return call.services.get(RecordService).open(call.context, table.id, numberIn(call, 'uid'), before);
}

function warningsOf(reading: Reading): string[] | undefined {
  return reading.selection.past && reading.warnings;
}

async function readPage(call: Call, { limit, page, ...chosen }: z.output<typeof PAGED>): Promise<JsonText> {
  const reading = await readChosen(call, chosen);
  const basis = basisOf(reading, chosen);
  const cursor = readCursor(reading, page, basis);
  const { rows, total, next, previous, restarted } = await readRows(reading, cursor, limit);
  if (restarted && typeof cursor === 'object') throw outdatedPage();
  const facts = {
    total,
    next: writeCursor(next, basis),
    previous: writeCursor(previous, basis),
    warnings: warningsOf(reading),
  };
  return new JsonText(withMember(facts, 'records', `[${rowsJson(reading, rows).join(',')}]`));
}
