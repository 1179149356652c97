import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withLogWriterAwake } from '../../src/platform/database/log-writer.js';
import { sql } from '../../src/platform/sql.js';
import { testEngine } from '../support/engine.js';

const { db } = await testEngine();

function spyOnWaking() {
  const query = vi.spyOn(db.pool, 'query');
  onTestFinished(() => query.mockRestore());
  return { query, wakes: () => query.mock.calls.filter(([text]) => String(text).includes('xact_id')).length };
}

test('the log writer is woken until the last of the statements has ended, even if that fails', async () => {
  const { wakes } = spyOnWaking();
  await db.execute(sql`select`);
  const failing = withLogWriterAwake(db, async () => {
    await withLogWriterAwake(db, () => expect.poll(wakes).toBeGreaterThan(1));
    await expect.poll(wakes).toBeGreaterThan(wakes());
    throw new Error('Refused');
  });
  await expect(failing).rejects.toThrow('Refused');
  const atEnd = wakes();
  await sleep(150);
  expect(wakes()).toBe(atEnd);
});

test('a failure to wake it does not fail the statement', async () => {
  const { query, wakes } = spyOnWaking();
  query.mockRejectedValue(new Error('Away'));
  const writing = withLogWriterAwake(db, async () => {
    await expect.poll(wakes).toBeGreaterThan(1);
    return 'written';
  });
  expect(await writing).toBe('written');
});
