import { expect, test } from 'vitest';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { csv, refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { context, modelFiles, models, load, run, values, table } = engine;

const apply = (sequences: object[], ...tables: object[]) =>
  modelFiles.apply(context, JSON.stringify({ millrace: 1, sequences, tables }), 'model.json');

const drawing = (name: string, sequence: string) => ({
  name,
  pipes: [{ from: 'Two' }],
  attributes: [{ name: 'N', type: 'integer', expression: `nextValue("${sequence}") // draws` }],
});

await load('Two', 'X\n1\n2\n');

test('a sequence counts on from its Start Value through runs and rollbacks, with every digit', async () => {
  await apply([{ name: 'Long', startValue: '900719925474099301' }], drawing('Longs', 'long'));
  await run('Longs');
  await engine.rollback('Longs');
  await run('Longs');
  expect(await values('Longs', 'N')).toEqual(['900719925474099303', '900719925474099304']);
  expect(await modelFiles.dump(context)).toContain('startValue: 900719925474099301');
});

test('its Start Value can move on, but never back over values that were given', async () => {
  await apply([{ name: 'Moved', startValue: 50 }], drawing('Moves', 'Moved'));
  await apply([{ name: 'Moved', startValue: 10 }]);
  await run('Moves');
  expect(await values('Moves', 'N')).toEqual(['10', '11']);
  expect(await refusal(apply([{ name: 'Moved', startValue: 11 }]))).toMatch(/given values up to 11/);
  await apply([{ name: 'Moved', startValue: 100 }]);
  expect(await refusal(apply([{ name: 'Moved', startValue: 5 }]))).toMatch(/must be greater/);
  await run('Moves');
  expect(await values('Moves', 'N')).toEqual(['100', '101']);
});

test('runs at once never share a value, and each process reserves a block', async () => {
  const names = ['B1', 'B2', 'B3', 'B4'];
  await apply([{ name: 'Blocks', blockSize: 100 }], ...names.map((name) => drawing(name, 'Blocks')));
  await Promise.all(names.map((name) => run(name)));
  const drawn = (await Promise.all(names.map((name) => values(name, 'N')))).flat().map(Number);
  expect(new Set(drawn).size).toBe(8);
  expect(Math.max(...drawn)).toBeGreaterThan(100);
});

test('a rename rewrites what draws from it, and it cannot be deleted while anything does', async () => {
  await apply([{ name: 'Old' }], drawing('Drawer', 'Old'));
  await apply([{ name: 'New "one"', renamedFrom: 'Old' }]);
  await run('Drawer');
  expect((await table('Drawer')).attributes[0].expression).toMatch(/New .*one.* \/\/ draws$/);
  const { id } = [...(await models.current(context)).sequences.values()].find(({ name }) => name.startsWith('New'))!;
  expect(await refusal(engine.services.get(ObjectsService).remove(context, id))).toMatch(/Drawer, attribute N/);
  expect(await refusal(apply([{ name: 'Twin' }, { name: 'twin' }]))).toMatch(/already named/);
});

test('an attribute can be made Local while it is empty, and come back with another type', async () => {
  const records = Array.from({ length: OWN_SEGMENT_RECORDS }, (_, n) => [n]);
  await load('Many', csv('X', records));
  const withStep = (step: object) => ({
    name: 'Stepped',
    pipes: [{ from: 'Many' }],
    attributes: [
      { name: 'Step', ...step },
      { name: 'X', type: 'integer', expression: 'in.X' },
    ],
  });
  await engine.apply(withStep({ type: 'date' }));
  await run('Stepped');
  await engine.apply(withStep({ type: 'integer', local: true, expression: '1' }));
  await engine.apply(withStep({ type: 'integer', expression: '1' }));
  await run('Stepped');
  expect(new Set(await values('Stepped', 'Step', { range: 'all' }))).toEqual(new Set([null, '1']));
  const local = withStep({ type: 'integer', local: true, expression: '1' });
  expect(await refusal(engine.apply(local))).toMatch(/would lose 20,000 stored values/);
});
