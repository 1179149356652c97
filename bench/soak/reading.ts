import type { Client, Values } from './client.js';
import { BALANCED_TABLES } from './model.js';
import type { Desk } from './user.js';

/** Says what is wrong, if the table or one of its recordsets is not whole. */
export async function imbalance(client: Client, table: string, recordsetId?: number): Promise<string[]> {
  const { count, totals } = await client.send<{ count: number; totals: Values }>(
    'GET',
    `/tables/${table}/totals${recordsetId ? `?recordset=${recordsetId}` : ''}`,
  );
  if (count === 0 || parseFloat(totals.Amount ?? '') === 0) return [];
  return [
    `${table}${recordsetId ? `, recordset ${recordsetId},` : ''} had ${count} records that total ${totals.Amount}.`,
  ];
}

export async function readTotals({ client, journal, random }: Desk): Promise<void> {
  journal.seen.partial.push(...(await imbalance(client, random.pick(BALANCED_TABLES) ?? '')));
  journal.count('totals read');
}
