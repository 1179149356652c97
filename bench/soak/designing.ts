import { unlessRefused } from './client.js';
import { ledgerTable, paymentsTable } from './model.js';
import { BUSY, type Desk } from './user.js';

/** Runs a table, and now and then rolls the run back. */
export async function runTable({ client, journal, random }: Desk): Promise<void> {
  const [table, undoes] = [random.pick(['Priced', 'Priced', 'Balances', 'Delivered']), random.oneIn(5)];
  const { id, status, recordsets } = await client.work(`/tables/${table}/runs`, {});
  journal.count(`runs ${status}`);
  if (status !== 'complete') return;
  const isUndone =
    undoes &&
    recordsets.length > 0 &&
    (await unlessRefused(client.send('POST', `/activities/${id}/rollback`, {}), BUSY));
  if (isUndone) journal.count('rollbacks');
  else for (const recordset of recordsets) journal.runs.set(recordset.id, recordset.table);
}

export async function publishTable({ client, journal, random }: Desk): Promise<void> {
  const [table, define] = random.oneIn(2) ? ['Ledger', ledgerTable] : ['Payments', paymentsTable];
  const revision = (journal.revisions.get(table) ?? 0) + 1;
  const put = (): Promise<unknown> => client.send('PUT', `/model/tables/${table}`, define(revision));
  // A change to the model takes no Idempotency-Key, so a refusal could follow an attempt that was saved unheard.
  while (!(await unlessRefused(put(), BUSY))) journal.count('publishes refused as busy');
  journal.revisions.set(table, revision);
  journal.count('publishes');
}
