import { expect, test } from 'vitest';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { csv, refusal } from '../support/engine.js';
import { testImports } from './support.js';

const { apply, load, logged, read, values, recordsets, rollback, update, remove, strays } = await testImports();
const BY_K = { key: ['k'] };

test.each(['latest', 'all'])('an update by key amends a picture of range %s, and can be rolled back', async (range) => {
  const attributes = [
    { name: 'K', primaryKey: true },
    { name: 'N', type: 'integer' },
    { name: 'Note', kept: true },
  ];
  await apply({ name: range, defaultDataRange: range, attributes });
  await load(range, 'K,N\na,1\nb,2\nc,3\nd,4\n', BY_K);
  await update(range, { K: 'a' }, { Note: 'mine', N: 9 });
  await remove(range, { K: 'd' });
  const picture = () => read(range, ['K', 'N', 'Note', 'UID', 'UpdateAction']);
  const before = await picture();
  const log = await logged(range, 'K,N\ne,5\nb,2\na,10\nd,4\n', BY_K);
  expect(log).toMatch(/warning: The file overwrote manual changes to 2 records.*1 updated, 2 added, 1 unchanged/s);
  const after = await picture();
  expect(after.slice(0, 3)).toEqual([['a', '10', 'mine', before[0][3], null], before[1], before[2]]);
  expect(after.slice(3).map(([key]) => key)).toEqual(['e', 'd']);
  expect((await recordsets(range))[0]).toMatchObject({ kind: 'import', records: 3 });
  expect(await logged(range, 'K,N\nb,2\n', BY_K)).toContain('0 updated, 0 added, 1 unchanged');
  await rollback(range, 2);
  expect([await picture(), await strays()]).toEqual([before, []]);
});

test('a key that is empty, repeated, unknown or not unique in the table is refused', async () => {
  await apply({ name: 'T', attributes: [{ name: 'Id', primaryKey: true }, { name: 'K' }] });
  await load('T', 'Id,K\n1,a\n2,a\n3,b\n');
  expect(await refusal(load('T', 'Id,K\n4,x\n5,\n6,x\n', BY_K))).toMatch(
    /line 3.*no value.*line 4.*"x" is also on line 2/s,
  );
  expect(await refusal(load('T', 'Id,K\n1,a\n', BY_K))).toContain('"a" matches 2 records');
  expect(await refusal(load('T', 'Id,K\n1,b\n', BY_K))).toContain('primary key');
  expect(await refusal(load('T', 'Id,K\n1,b\n', { key: ['Nope'] }))).toContain('no attribute "Nope"');
  expect(await values('T', 'K')).toEqual(['a', 'a', 'b']);
});

test('the key may be the UID, and the table large', async () => {
  await load(
    'Large',
    csv(
      'N',
      Array.from({ length: OWN_SEGMENT_RECORDS }, (_, at) => [at]),
    ),
  );
  await load('Large', 'UID,N\n2,-7\n', { key: ['UID'] });
  const all = await values('Large', 'N');
  expect([all.length, ...all.slice(0, 3)]).toEqual([OWN_SEGMENT_RECORDS, '0', '-7', '2']);
});

test('updates at once add a new key only once', async () => {
  await load('Raced', 'K,N\na,1\n');
  await Promise.all([2, 3, 4].map((n) => load('Raced', `K,N\nb,${n}\n`, BY_K)));
  expect(await values('Raced', 'K')).toEqual(['a', 'b']);
});

test('replacing a picture warns of its manual changes', async () => {
  await load('Hidden', 'K\na\n');
  await update('Hidden', { K: 'a' }, { K: 'b' });
  expect(await logged('Hidden', 'K\nc\n')).toMatch(/warning: .*1 manual change/);
});
