import { expect, test } from 'vitest';
import { testInstallation } from '../support/cli.js';
import { testEngine } from '../support/engine.js';
import { CODE, RATE, RATES, total } from './support.js';

const installation = await testInstallation();
const { call, ok } = installation;
const { apply, load, run, recordsets, values } = await testEngine(installation);

test('a rollback needs exactly one choice, and a table unless it is of a run', async () => {
  for (const args of [['Rates'], ['Rates', '--all', '--last', '1'], ['Rates', '--run', '1'], ['--all']]) {
    expect((await call('rollback', ...args)).status).toBe(2);
  }
});

test('a run is rolled back and restored, and a recordset moved, pruned and listed', async () => {
  const kept = { name: 'Kept', retention: { keepRecordsets: 1 }, attributes: [CODE, RATE] };
  await load('Rates', RATES);
  await apply(total('Total', 'Rates'), kept);
  await run('Total');
  const [[imported], [built]] = [await recordsets('Rates'), await recordsets('Total')];
  const preview = await call('rollback', 'Rates', '--to-run', String(imported.activityId), '--dry-run');
  expect(preview.stdout + preview.stderr).toMatch(/Rates.*goes\nTotal.*out of date[^]*--downstream/);
  await ok('rollback', '--run', String(built.activityId));
  expect(await values('Total', 'Sum')).toEqual([]);
  await ok('restore', 'Total');
  expect(await values('Total', 'Sum')).toEqual(['30']);

  await load('Kept', 'Code,Rate\nZ,1\n');
  await ok('move', 'Rates', '--recordset', String(imported.id), '--to', 'Kept');
  expect((await call('prune', 'Kept', '--dry-run')).stderr).toContain('Would delete 1 record');
  await ok('prune', 'Kept');
  await ok('purge');
  expect(JSON.parse(await ok('recordsets', 'Kept', '--json', '--deleted'))).toMatchObject([
    { kind: 'import', status: 'complete', records: 2, deletedAt: null },
    { records: 0, deletedRecords: 1 },
  ]);
});
