import { expect, test } from 'vitest';
import { segmentsOf } from '../../src/engine/storage/segment.js';
import { transfer } from '../../src/engine/transfer/transfer.js';
import { prune } from '../../src/engine/retention/prune.js';
import { changing } from '../changes/support.js';
import { csv } from '../support/engine.js';
import { attributes, testAnalysis } from './analysis-support.js';

const engine = await testAnalysis();
const { db, pool, context, models, table, apply, load, run, read, recordsets, rollback, outcome, strays } = engine;
const { update, remove } = changing(engine);

const IN_PARTS = { storageType: 'partitioned', advancedProperties: 'partRecords=1\nparallelWorkers=2' };
const WHOLE = { storageType: 'partitioned', advancedProperties: 'parallelWorkers=0' };
const ids = Array.from({ length: 24 }, (_, at) => at + 1);
const segments = async (name) => (await segmentsOf(db, (await table(name)).id)).filter(({ own }) => own).length;

const KEYS = {
  string: ['a', 'B', 'é', "o'k", 'Z\\', '😀'],
  decimal: ['1.0', '1.00', '-0.5', '10', '9.999999999999999999999', '2'],
  float: ['0.1', '0.30000000000000004', '0.3', '-0', '0', '1e300'],
  date: ['2026-01-31', '1999-12-31', '2024-02-29', '2026-02-01'],
  datetime: ['2026-10-25T00:30:00Z', '2026-10-25T01:30:00Z', '2026-10-25T01:30:00.001Z', '1880-01-01T00:00:00Z'],
  trueFalse: ['true', 'false'],
};

test.each(Object.entries(KEYS))('parts that are cut at a %s key give what the whole gives', async (type, keys) => {
  const from = `By${type}`;
  await apply({ name: from, attributes: attributes({ Id: 'integer', Code: type }) });
  await load(
    from,
    csv(
      'Id,Code',
      ids.map((id) => [id, keys[id % (keys.length + 1)] ?? '']),
    ),
  );
  const definition = { type: 'calculateBySet', pipes: [{ from, group: ['Code'], sort: ['Id desc'] }] };
  const shown = { Id: 'integer = _current.Id', Total: 'integer = sum(in.Id)' };
  const whole = await outcome({ ...WHOLE, ...definition }, shown);
  const split = await outcome({ ...IN_PARTS, ...definition }, shown);
  expect([split.records, split.records.length]).toEqual([whole.records, ids.length]);
  expect(await segments(split.name)).toBeGreaterThan(1);
});

test('parts are corrected, retyped, copied, rolled back and pruned as a whole is', async () => {
  await load('Lines', `Id\n${ids.join('\n')}\n`);
  const lives = [];
  for (const [name, storage, parts] of [
    ['Whole', WHOLE, 1],
    ['Split', IN_PARTS, 3],
  ] as const) {
    const databaseView = `v_${name.toLowerCase()}`;
    const declare = (type) =>
      apply({
        ...{ name, databaseView, ...storage, retention: { keepRecordsets: 1 } },
        pipes: [{ from: 'Lines' }],
        outputFilter: '_out.Id % 5 != 0',
        attributes: attributes({
          Id: ['integer = in.Id', { primaryKey: true }],
          Qty: `${type} = in.Id * 2`,
          Note: ['string', { kept: true }],
        }),
      });
    const life = [];
    const note = async () => {
      const { rows } = await pool.query({ text: `select * from public.${databaseView}`, rowMode: 'array' });
      const records = await read(name, ['Id', 'UID', 'Qty', 'Note']);
      expect(rows).toHaveLength(records.length);
      life.push(records);
    };
    await declare('integer');
    await run(name);
    expect(await segments(name)).toBe(parts);
    for (const Id of [1, 9, 24]) await update(name, { Id }, { Qty: 7, Note: `n${Id}` });
    await remove(name, { Id: 16 });
    await note();
    await declare('decimal');
    await note();
    await apply({ name: `${name}Copy`, attributes: attributes({ Id: 'integer', Qty: 'decimal', Note: 'string' }) });
    const [tableId, targetId] = [(await table(name)).id, (await table(`${name}Copy`)).id];
    const recordsetId = (await recordsets(name)).find(({ kind }) => kind === 'run').id;
    await transfer(context, models.source, { tableId, targetId, recordsetId, move: false });
    life.push(await read(`${name}Copy`, ['Id', 'Qty', 'Note']));
    await run(name);
    await note();
    await rollback(name);
    await note();
    await run(name);
    await prune(context, await models.current(context), await table(name));
    await note();
    expect(life.at(-1).filter((record) => record[3]).length).toBe(3);
    lives.push(life);
  }
  expect([lives[1], await strays()]).toEqual([lives[0], []]);
});
