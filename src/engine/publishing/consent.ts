import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import type { Attribute, Table } from '../model.js';
import { shapeOf, type StoredColumn } from '../storage/shape.js';
import type { StoredTable } from '../storage/stored-table.js';
import { findLosses, type Loss } from './losses.js';
import { publishError } from './status.js';

/** What a person has agreed to lose: anything, or the losses whose `tokenOf` they were shown. */
export type Confirmed = 'any' | readonly string[];

export interface AgreedLoss extends Loss {
  readonly actorName: string;
  /** As it was before the change, for a restore to put back. */
  readonly attribute: Attribute;
}

/** It waits for the table to be published. `losses` is all that these `columns` would lose at that `dataVersion`. */
export interface Consent {
  readonly columns: readonly StoredColumn[];
  readonly dataVersion: number;
  readonly losses: readonly AgreedLoss[];
}

/** One word, for a form to post back. */
export function tokenOf({ change, count }: Loss): string {
  return `lose:${change}:${count}`;
}

/** The same change, losing no more than was confirmed. */
export function isConfirmed({ change, count }: Loss, confirmed: Confirmed): boolean {
  if (confirmed === 'any') return true;
  return confirmed.some((token) => token.startsWith(`lose:${change}:`) && count <= Number(token.split(':')[2]));
}

export async function consentOf(db: Database, tableId: number): Promise<Consent | undefined> {
  const [row] = await db.rows<{ consent: Consent }>(
    sql`select consent from millrace.loss_consent where table_id = ${tableId}`,
  );
  return row?.consent;
}

export async function noteConsent(db: Database, tableId: number, consent: Consent): Promise<void> {
  await db.execute(sql`
    insert into millrace.loss_consent values (${tableId}, ${JSON.stringify(consent)})
    on conflict (table_id) do update set consent = excluded.consent`);
}

/** Under the table's locks: what publishing will lose. It refuses if that is more than was agreed to. */
export async function agreedLosses(db: Database, table: Table, stored: StoredTable): Promise<readonly AgreedLoss[]> {
  const consent = await consentOf(db, table.id);
  const isForThis = consent && isDeepStrictEqual(consent.columns, shapeOf(table).columns);
  if (isForThis && consent.dataVersion === stored.dataVersion) return consent.losses;
  const [agreed, refused] = [[] as AgreedLoss[], [] as Loss[]];
  for (const loss of await findLosses(db, table)) {
    const given = consent?.losses.find((each) => isConfirmed(loss, [tokenOf(each)]));
    if (given) agreed.push({ ...given, ...loss });
    else refused.push({ ...loss, message: `${loss.message} That is more than was confirmed.` });
  }
  if (refused.length > 0) throw publishError(table, refused);
  return agreed;
}

/** One that a later change has given meanwhile stays. */
export async function endConsent(db: Database, table: Table): Promise<void> {
  await db.execute(sql`delete from millrace.loss_consent
    where table_id = ${table.id} and consent -> 'columns' = ${JSON.stringify(shapeOf(table).columns)}`);
}
