import { unlessRefused } from './client.js';
import type { Batch } from './journal.js';
import { BUSY, type Desk } from './user.js';

/** Past this the oldest are rolled back, so that the load stays level. */
const MOST_BATCHES = 6;

/** Every amount is 1 but the last, which makes the total nothing. */
export function fileOf({ name, size }: Pick<Batch, 'name' | 'size'>): string {
  const line = (number: number): string => `${name}/${number},${name},${number},${number < size ? 1 : 1 - size}\n`;
  return `Key,Batch,Line,Amount\n${Array.from({ length: size }, (_, at) => line(at + 1)).join('')}`;
}

export async function importStatement(desk: Desk): Promise<void> {
  desk.journal.statements.push(...(await load(desk, 'Statement', sizeOf(desk))));
}

/** Now and then the same keys come in two files at once. */
export async function importPayments(desk: Desk): Promise<void> {
  const { journal, random, name } = desk;
  const sizes = [sizeOf(desk), ...(random.oneIn(3) ? [sizeOf(desk)] : [])];
  const loaded = (await Promise.all(sizes.map((size) => load(desk, 'Payments', size)))).flat();
  if (loaded.length > 1) journal.seen.doubled.push(`Both files of ${name} were loaded.`);
  for (const batch of loaded) journal.payments.add(batch);
  const [oldest] = journal.payments;
  const restores = random.oneIn(3);
  if (oldest && (restores || journal.payments.size > MOST_BATCHES)) await rollBack(desk, oldest, restores);
}

async function rollBack({ client, journal }: Desk, batch: Batch, restores: boolean): Promise<void> {
  const recordset = batch.recordsetId;
  if (!(await unlessRefused(client.send('POST', '/tables/Payments/rollback', { recordset }), BUSY))) return;
  journal.payments.delete(batch);
  journal.count('rollbacks');
  if (!restores || !(await unlessRefused(client.send('POST', '/tables/Payments/restore'), /purged/))) return;
  journal.payments.add(batch);
  journal.count('restores');
}

function sizeOf({ random, rows }: Desk): number {
  return random.oneIn(3) ? rows + random.between(0, 99) : random.between(2, 300);
}

/** Gives nothing where Millrace says that the import failed. */
async function load({ client, journal, name, rows }: Desk, table: string, size: number): Promise<Batch[]> {
  const form = new FormData();
  form.set('file', new Blob([fileOf({ name, size })]), `${name}.csv`);
  const { status, recordsets } = await client.work(`/tables/${table}/imports?force=true`, form);
  journal.count(`${size >= rows ? 'large' : 'small'} imports ${status}`);
  return status === 'complete' ? [{ name, size, recordsetId: recordsets[0]?.id ?? 0 }] : [];
}
