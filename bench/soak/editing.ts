import { unlessRefused, type Values } from './client.js';
import type { Desk } from './user.js';

const CHANGES = '/tables/Ledger/changes';

interface Saved {
  readonly recordset: number;
}

/** Takes an entry of two records through some of its life, and reads each step back from either portal. */
export async function editEntry(desk: Desk): Promise<void> {
  const { client, journal, random, name } = desk;
  const note = (what: string, amount: number | undefined): void => {
    if (amount === undefined) journal.ledger.delete(name);
    else journal.ledger.set(name, amount);
    journal.count(what);
  };
  await client.send('POST', CHANGES, inserting(name, 100));
  note('edits', 100);
  for (let steps = random.between(0, 3); steps > 0 && journal.ledger.has(name); steps--) {
    const [before, after] = [journal.ledger.get(name), random.oneIn(4) ? undefined : random.between(101, 999_999)];
    const where = { all: [{ attribute: 'Entry', is: 'equals', value: name }] };
    const { records } = await client.send<{ records: { version: string; values: Values }[] }>(
      'POST',
      '/tables/Ledger/search',
      { where },
    );
    const amounts = records.map(({ values }) => Number(values.Amount)).join();
    if (amounts !== `${before},-${before}`)
      return void journal.seen.lost.push(`${name} was [${amounts}], not ${before}.`);
    const changes = records.map(({ version }, at) =>
      after ? { action: 'update', version, values: { Amount: at ? -after : after } } : { action: 'delete', version },
    );
    const { recordset } = await client.send<Saved>('POST', CHANGES, { changes });
    note('edits', after);
    if (!random.oneIn(4)) continue;
    await client.send('POST', '/tables/Ledger/rollback', { recordset });
    note('rollbacks', before);
  }
}

/** Inserts the same keys through both portals at once. */
export async function raceForKey({ client, journal, name }: Desk): Promise<void> {
  const winners = await Promise.all(
    [1, 2].map(async (amount) =>
      (await unlessRefused(client.send('POST', CHANGES, inserting(name, amount)), /another record has/))
        ? [amount]
        : [],
    ),
  );
  const [winner, second] = winners.flat();
  if (winner) journal.ledger.set(name, winner);
  else journal.seen.lost.push(`Both inserts of ${name} were refused.`);
  if (second) journal.seen.doubled.push(`Both inserts of ${name} were saved.`);
  journal.count('races for a key');
}

function inserting(entry: string, amount: number): object {
  const sides = Object.entries({ debit: amount, credit: -amount });
  return {
    changes: sides.map(([side, Amount]) => ({
      action: 'insert',
      values: { Key: `${entry} ${side}`, Entry: entry, Amount },
    })),
  };
}
