import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { EXPORT_FORMATS, type TextRow } from '../formats/write-table.js';
import type { Context } from '../platform/context.js';
import { AUDIT_KINDS, searchAudit, type AuditSearch, type FoundEntry } from './search.js';

const BATCH = { entries: 200 };

/** Streams the matching entries as CSV, with a row for each changed value. It holds no connection between batches. */
export function exportAudit(context: Context, search: AuditSearch, timeZone: string, output: Writable): Promise<void> {
  const names = [
    'Entry',
    `Time (${timeZone})`,
    'Kind',
    'User',
    'Object Type',
    'Object',
    'Summary',
    'Field',
    'From',
    'To',
  ];
  const columns = names.map((name) => ({ name, type: 'string' as const }));
  return pipeline(EXPORT_FORMATS.csv.write(columns, batches(context, search)), output);
}

async function* batches(context: Context, search: AuditSearch): AsyncIterable<TextRow[]> {
  for (let { before } = search; ;) {
    const entries = await searchAudit(context, { ...search, before }, BATCH);
    yield entries.flatMap(rowsOf);
    if (entries.length < BATCH.entries) return;
    before = entries.at(-1)?.id;
  }
}

function rowsOf({ id, localTime, kind, actorName, objectType, objectName, summary, changes }: FoundEntry): TextRow[] {
  const entry = [id, localTime, AUDIT_KINDS[kind].label, actorName, objectType, objectName, summary];
  return changes.length > 0 ? changes.map(({ label, from, to }) => [...entry, label, from, to]) : [entry];
}
