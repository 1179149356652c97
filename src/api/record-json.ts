import { z } from 'zod';
import { writeSeen } from '../changes/posted-save.js';
import type { OpenRecord } from '../changes/record.service.js';
import type { HistoryEntry } from '../engine/reading/history.js';
import type { Row } from '../engine/reading/page.js';
import type { Reading } from '../engine/reading/reading.js';
import type { TextRow } from '../formats/export/export-format.js';
import { jsonRecordWriter } from '../formats/export/write-json.js';
import { headings } from '../records/export.js';
import { JsonText } from './operation.js';
import { VALUES } from './schemas.js';

export const STATE = z.enum(['active', 'superseded', 'marker']).describe('A marker stands for a deletion.');

export const RECORD = z
  .object({
    uid: z.string().nullable().describe("The record's lasting identity. Null for a view's group."),
    version: z.string().nullable().describe('Send it back to change the record.'),
    state: STATE,
    overwritten: z.literal(true).optional().describe('With asOf: it has since been changed in place.'),
    values: VALUES,
  })
  .meta({ id: 'Record' });

/** An object's JSON with one more member, whose JSON has been written already. */
export function withMember(object: object, name: string, json: string): string {
  return `${JSON.stringify(object).slice(0, -1)},"${name}":${json}}`;
}

export function valuesWriter(reading: Reading): (values: TextRow) => string {
  return jsonRecordWriter(headings(reading), reading.model.system.timeZone);
}

export function rowsJson(reading: Reading, rows: readonly Row[]): string[] {
  const write = valuesWriter(reading);
  return rows.map((row) => {
    const identity = reading.grouped ? { uid: null, version: null } : { uid: row.uid, version: writeSeen(row) };
    return withMember(
      { ...identity, state: row.state, overwritten: row.isOverwritten || undefined },
      'values',
      write(row.values),
    );
  });
}

export function stateOf({ isMarker, isSuperseded, isReplaced }: HistoryEntry): Row['state'] {
  return isMarker ? 'marker' : isSuperseded || isReplaced ? 'superseded' : 'active';
}

export function versionWriter({ attributes, model }: OpenRecord): (values: TextRow) => string {
  return jsonRecordWriter(attributes, model.system.timeZone);
}

export function recordJson(record: OpenRecord): JsonText {
  const { uid, seen, current } = record;
  const facts = { uid: String(uid), version: writeSeen(seen), state: stateOf(current) };
  return new JsonText(withMember(facts, 'values', versionWriter(record)(current.values)));
}
