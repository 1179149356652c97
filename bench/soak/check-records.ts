import type { Client, Values } from './client.js';
import { fileOf } from './importing.js';
import type { Batch, Journal } from './journal.js';
import { BALANCED_TABLES } from './model.js';
import { imbalance } from './reading.js';

interface Evidence {
  readonly client: Client;
  readonly journal: Journal;
}

interface Recordset {
  readonly id: number;
  readonly status: string;
  readonly records: number;
}

/** Also that nothing is there which was refused, failed or rolled back. */
export async function lostWrites({ client, journal }: Evidence): Promise<string[]> {
  const entries = [...journal.ledger].flatMap(([name, amount]) => [
    `${name} debit: ${amount}`,
    `${name} credit: ${-amount}`,
  ]);
  const ledger = (await client.records('Ledger')).map(({ Key, Amount }) => `${Key}: ${Number(Amount)}`);
  const payments = (await client.records('Payments')).map(
    ({ Key, Batch, Line, Amount }) => `${Key},${Batch},${Number(Line)},${Number(Amount)}`,
  );
  const paid = [...journal.payments].flatMap((batch) => fileOf(batch).split('\n').slice(1, -1));
  const delivered = (await client.records('Delivered')).map(({ Batch }) => `${Batch}`);
  const sized = (id: number, records: number): string => `recordset ${id} of ${records} records`;
  const found = [
    ...journal.seen.lost,
    ...differences('Ledger', entries, ledger),
    ...differences('Payments', paid, payments),
    ...differences(
      'Statement',
      journal.statements.map(({ recordsetId, size }) => sized(recordsetId, size)),
      (await completeIn(client, 'Statement')).map(({ id, records }) => sized(id, records)),
    ),
    ...differences(
      'Delivered',
      journal.statements.map(({ name }) => name),
      delivered,
    ),
    ...(await lostFiles(client, 'Payments', [...journal.payments])),
    ...(await lostFiles(client, 'Statement', journal.statements)),
  ];
  for (const table of new Set(journal.runs.values())) {
    const standing = new Set((await completeIn(client, table)).map(({ id }) => id));
    for (const [id, written] of journal.runs)
      if (written === table && !standing.has(id)) found.push(`${table} lacks recordset ${id}.`);
  }
  for (const [table, revision] of journal.revisions) {
    const { description } = await client.send<Values>('GET', `/model/tables/${table}`);
    if (description !== `Revision ${revision}`) found.push(`${table} is at ${description}, not ${revision}.`);
  }
  return found;
}

export async function partialRecordsets({ client, journal }: Evidence): Promise<string[]> {
  const found = [...journal.seen.partial];
  for (const table of BALANCED_TABLES) {
    found.push(...(await imbalance(client, table)));
    // The other tables add up, so their totals cover every recordset.
    if (!['Statement', 'Priced', 'Balances'].includes(table)) continue;
    for (const { id } of await completeIn(client, table)) found.push(...(await imbalance(client, table, id)));
  }
  const sizes = new Set([0, ...journal.statements.map(({ size }) => size)]);
  for (const { id, records } of await completeIn(client, 'Priced'))
    if (!sizes.has(records)) found.push(`Priced, recordset ${id}, has ${records} records, as no statement does.`);
  return found;
}

export async function doubledKeys({ client, journal }: Evidence): Promise<string[]> {
  const found = [...journal.seen.doubled];
  for (const table of BALANCED_TABLES) {
    const keys = new Set<string | undefined>();
    for (const { Batch, Key = Batch } of await client.records(table)) {
      if (keys.has(Key)) found.push(`${table} has ${Key} twice.`);
      keys.add(Key);
    }
  }
  return found;
}

async function completeIn(client: Client, table: string): Promise<Recordset[]> {
  const recordsets = await client.list<Recordset>(`/tables/${table}/recordsets`, 'recordsets');
  return recordsets.filter(({ status }) => status === 'complete');
}

async function lostFiles(client: Client, table: string, batches: readonly Batch[]): Promise<string[]> {
  const found = [];
  for (const batch of batches) {
    const kept = await client.text('GET', `/tables/${table}/recordsets/${batch.recordsetId}/original`).catch(String);
    if (kept !== fileOf(batch)) found.push(`${table} lacks the file of ${batch.name}.`);
  }
  return found;
}

function differences(table: string, expected: readonly string[], actual: readonly string[]): string[] {
  const [wanted, held] = [new Set(expected), new Set(actual)];
  return [
    ...expected.filter((line) => !held.has(line)).map((line) => `${table} lacks ${line}.`),
    ...actual.filter((line) => !wanted.has(line)).map((line) => `${table} should not have ${line}.`),
  ];
}
