import { beforeAll, describe, expect, test } from 'vitest';
import { dropDiscarded } from '../../src/engine/storage/discard.js';
import { segmentsOf } from '../../src/engine/storage/segment.js';
import { csv, EVENTUALLY, refusal } from '../support/engine.js';
import { testAnalysis } from './analysis-support.js';

const { db, pool, table, load, run, read, values, define, outcome, recordsets, rollback, statuses, strays, hold } =
  await testAnalysis();

const IN_PARTS = { storageType: 'partitioned', advancedProperties: 'partRecords=2\nparallelWorkers=2' };
const WHOLE = { storageType: 'partitioned', advancedProperties: 'parallelWorkers=0' };
const ids = Array.from({ length: 30 }, (_, at) => at + 1);

const segments = async (name) => (await segmentsOf(db, (await table(name)).id)).filter(({ own }) => own).length;
const unclaimed = async () => (await pool.query('select id from millrace.discarded_segment')).rowCount;

beforeAll(async () => {
  await load(
    'Lines',
    csv(
      'Id,Code,Qty',
      ids.map((id) => [id, id % 10 === 0 ? '' : `c${id % 7}`, id - 20]),
    ),
  );
  await load(
    'Notes',
    csv('Id,Note', [...ids.filter((id) => id % 3 > 0).map((id) => [id, `n${id}`]), ['', 'a'], ['', 'b']]),
  );
  await load('Twice', csv('Id,Note', [...ids.map((id) => [id, `n${id}`]), [25, 'again']]));
});

/** Runs the table both ways, and gives what the parts made. */
async function bothWays(definition, attributes) {
  const whole = await outcome({ ...WHOLE, ...definition }, attributes);
  const split = await outcome({ ...IN_PARTS, ...definition }, attributes);
  expect([split.records, split.counts.map(({ matches, unmatched }) => [matches, unmatched?.sort()])]).toEqual([
    whole.records,
    whole.counts.map(({ matches, unmatched }) => [matches, unmatched?.sort()]),
  ]);
  expect(await values(split.name, 'UID')).toHaveLength(new Set(await values(split.name, 'UID')).size);
  expect(await segments(whole.name)).toBe(1);
  return { ...split, segments: await segments(split.name) };
}

const lookUp = (from) => ({
  pipes: [{ from: 'Lines' }, { name: 'note', from, type: 'lookup', index: { Id: 'in.Id' } }],
});

describe('a recordset that is written in parts', () => {
  test('looks up a unique key without grouping, whatever is asked of it', async () => {
    const made = await bothWays(lookUp('Notes'), {
      Note: 'string = note.Note',
      Count: 'integer = countElements(note)',
      Last: 'string = last(note.Note)',
      All: 'integer = sum(forEach($note, note.Note, 1))',
    });
    expect(made.records.slice(1, 3)).toEqual(['n2 1 n2 1', '- 0 - -']);
    const { rows } = await pool.query('select statement from millrace.step order by activity_id desc limit 1');
    expect(rows[0].statement).not.toContain('group by');
    expect([made.segments, made.counts[1].matches]).toEqual([3, { none: 10, one: 20, several: 0 }]);
  });

  test('still finds the one key that stands twice', async () => {
    const made = await bothWays(lookUp('Twice'), {
      Count: 'integer = countElements(note)',
      Last: 'string = last(note.Note)',
    });
    expect([made.records.length, made.records[24]]).toEqual([30, '2 again']);
  });

  const statement = async () =>
    (await pool.query('select statement from millrace.step order by activity_id desc limit 1')).rows[0].statement;
  const mergeWith = (from, more = {}) => ({
    type: 'merge',
    pipes: [
      { from: 'Lines', group: ['Id'] },
      { name: 'other', from, group: ['Id'], ...more },
    ],
  });

  test('joins a Merge of unique keys, whatever is asked of it', async () => {
    const made = await bothWays(
      mergeWith('Notes', { mandatory: true, filter: { all: [{ attribute: 'Note', is: 'notEquals', value: 'a' }] } }),
      {
        Id: 'integer = _key[1]',
        Note: 'string = other.Note',
        Mean: 'decimal = average(_this.Id)',
        Ids: 'string = listToString(_this.Id)',
        Doubled: 'integer = sum(forEach($id, _this.Id, $id + sum(in.Qty)))',
      },
    );
    expect([made.records.length, made.records[2], made.records.at(-1)]).toEqual([21, '4 n4 4 4,4 -24', '- b -  -']);
    expect(await statement()).toContain('full join');
  });

  test('groups after all where a key stands twice, though an expression failed on one of its records', async () => {
    await load('Halves', csv('Id,Share', [...ids.map((id) => [id, id === 25 ? 0 : 1]), [25, 4]]));
    const made = await bothWays(mergeWith('Halves'), { Part: 'decimal = 1 / sum(other.Share)' });
    expect([made.records[24], made.counts[1].matches]).toEqual(['0.25', { none: 0, one: 29, several: 1 }]);
    expect(await statement()).not.toContain('full join');
  });

  test('counts and checks the keys that its Output Filter drops', async () => {
    await load(
      'Paid',
      csv(
        'Id,Qty',
        ids.slice(5).map((id) => [id, id === 7 ? 0 : id - 20]),
      ),
    );
    const name = await define(
      { ...IN_PARTS, ...mergeWith('Paid'), outputFilter: 'sum(in.Qty) != sum(other.Qty)' },
      { Id: 'integer = _key[1]', Paid: 'integer = sum(other.Qty)' },
    );
    const matches = async () => (await recordsets(name))[0].pipeCounts[1].matches;
    await run(name);
    expect(await statement()).toContain('full join');
    expect(await matches()).toEqual({ none: 5, one: 25, several: 0 });

    // Taken one by one, each of the two payments would agree with its line.
    await load(
      'Paid',
      csv(
        'Id,Qty',
        [...ids, 25].map((id) => [id, id - 20]),
      ),
    );
    await run(name);
    expect([await read(name, ['Id', 'Paid']), await matches()]).toEqual([
      [['25', '10']],
      { none: 0, one: 29, several: 1 },
    ]);
  });

  test.each([
    ['null', ''],
    ['the same', 1],
  ])('does not compare each record with every other when keys that were unique are all %s', async (_title, key) => {
    const [few, many] = [`Few${key}`, `Many${key}`];
    const fill = async (count, keyOf) => {
      for (const [source, length] of [
        [few, count],
        [many, count * 3],
      ])
        await load(
          source,
          csv(
            'A,B,C,Qty',
            Array.from({ length }, (_, at) => [keyOf(at), keyOf(at), keyOf(at), 1]),
          ),
        );
    };
    await fill(10, (at) => at);
    const filter = { all: [{ attribute: 'Qty', is: 'greaterThan', value: 0 }] };
    const pipes = [few, few, many].map((from, at) => ({ name: `p${at}`, from, group: ['A', 'B', 'C'], filter }));
    const advancedProperties = `${IN_PARTS.advancedProperties}\nstatementTimeout=20s`;
    const name = await define({ type: 'merge', advancedProperties, pipes }, { Qty: 'integer = sum(_this.Qty)' });
    await run(name);
    expect(await statement()).toContain('full join');
    await fill(50_000, () => key);
    await run(name);
    expect(await values(name, 'Qty')).toEqual(key ? ['250000'] : ['50000', '50000', '150000']);
  });

  test.each([
    ['whole', ''],
    ['whole, since it has few totals', 'partRecords=40\nparallelWorkers=2'],
    ['in parts', 'partRecords=2\nparallelWorkers=2'],
  ])('adds Floats whatever their order: %s', async (title, advancedProperties) => {
    const weights = `Weights ${title.length}`;
    const amounts = ['10000000000000000', '0.1', '-10000000000000000', '0.2'];
    const rows = Array.from({ length: 100 }, (_, at) => [at % 2, amounts[(at >> 1) % 4]]).slice(0, 96);
    await load(weights, csv('Kind,Weight', rows));
    const from = await define({ pipes: [{ from: weights }] }, { Kind: 'integer = in.Kind', W: 'float = in.Weight' });
    const definition = { ...IN_PARTS, type: 'aggregate', advancedProperties };
    const pipe = { from, group: ['Kind'] };
    const { name, records } = await outcome({ ...definition, pipes: [pipe] }, { Total: 'float = sum(in.W)' });
    expect([records, await segments(name)]).toEqual([['3.6', '3.6'], title === 'in parts' ? 2 : 1]);
    const aggregates = ['sum', 'average', 'percent'].map((each) => ({ name: each, attribute: 'W', function: each }));
    const piped = await outcome(
      { ...definition, pipes: [{ ...pipe, aggregates }] },
      { Figures: 'string = listToString([first(in.sum), first(in.average), first(in.percent)], " ")' },
    );
    expect(piped.records).toEqual(['3.6 0.075 50', '3.6 0.075 50']);
  });

  test('does not multiply a key that all the records share', async () => {
    await load(
      'Same',
      csv(
        'Id,Qty',
        Array.from({ length: 900 }, () => [1, 1]),
      ),
    );
    const pipes = ['a', 'b', 'c', 'd'].map((name) => ({ name, from: 'Same', group: ['Id'] }));
    const made = await bothWays({ type: 'merge', pipes }, { Qty: 'integer = sum(_this.Qty)' });
    expect(made.records).toEqual(['3600']);
  });

  test.each(['Code', 'Code desc'])('is divided by its sort order, %s', async (first) => {
    const made = await bothWays({ pipes: [{ from: 'Lines', sort: [first, 'Qty desc'] }] }, { Id: 'integer = in.Id' });
    expect([made.segments, made.records.slice(-3)]).toEqual([3, ['30', '20', '10']]);
  });

  test('keeps null keys last, and parts with no records out of the catalogue', async () => {
    const definition = {
      type: 'aggregate',
      pipes: [{ from: 'Lines', group: ['Code'] }],
      outputFilter: '_out.Code == _NULL',
    };
    const made = await bothWays(definition, { Code: 'string = _key[1]', Qty: 'integer = sum(in.Qty)' });
    expect([made.records, made.segments, await unclaimed(), await strays()]).toEqual([['- 0'], 1, 0, []]);
  });

  test('gives a dominant key a part of its own', async () => {
    await load(
      'Skewed',
      csv(
        'Id,Code',
        ids.map((id) => [id, id % 2 ? 'm' : id % 3 ? `${'amz'[id % 5] ?? 'b'}${id}` : '']),
      ),
    );
    const definition = { type: 'calculateBySet', pipes: [{ from: 'Skewed', group: ['Code'], sort: ['Id desc'] }] };
    const made = await bothWays(definition, {
      Code: 'string = _key[1]',
      Id: 'integer = _current.Id',
      Item: 'integer = _itemNumber',
    });
    expect([made.segments, made.records.filter((record) => record.startsWith('m ')).at(-1)]).toEqual([3, 'm 1 15']);
  });

  test.each([
    ['logs', { Id: 'integer = do(warning("line " + in.Id), in.Id)' }],
    ['carries a value', { Id: 'integer = cache("all", _cacheValue + 1)' }],
  ])('is written whole if it %s', async (_title, attributes) => {
    expect((await bothWays({ pipes: [{ from: 'Lines' }] }, attributes)).segments).toBe(1);
  });

  test('fails at the same record as a whole one, and leaves nothing', async () => {
    const messages = [];
    for (const storage of [WHOLE, IN_PARTS]) {
      const name = await define(
        { ...storage, pipes: [{ from: 'Lines' }] },
        { Share: 'decimal = 1 / (in.Qty * (in.Qty - 9))' },
      );
      messages.push((await refusal(run(name))).replaceAll(name, 'It'));
      expect(await statuses(name)).toEqual(['incomplete']);
    }
    expect(messages[1]).toBe(messages[0]);
    expect(messages[1]).toMatch(/Id = 20/);
    expect([await unclaimed(), await strays()]).toEqual([0, []]);
  });

  test('has its key checked across the parts, and hands on UIDs', async () => {
    const keyed = (expression) =>
      define({ ...IN_PARTS, pipes: [{ from: 'Lines' }] }, { Id: [`integer = ${expression}`, { primaryKey: true }] });
    expect(await refusal(run(await keyed('in.Id % 29')))).toMatch(/Id.*1/);
    const name = await keyed('in.Id');
    await run(name);
    const first = await read(name, ['Id', 'UID']);
    await run(name);
    expect(await read(name, ['Id', 'UID'])).toEqual(first);
    await rollback(name);
    expect([await read(name, ['Id', 'UID']), await unclaimed(), await strays()]).toEqual([first, 0, []]);
  });

  test('takes its UIDs from the recordset that is the latest when it completes', async () => {
    const name = await define(
      { ...IN_PARTS, pipes: [{ from: 'Lines' }] },
      { Id: ['integer = in.Id', { primaryKey: true }] },
    );
    await run(name);
    const withdrawn = await values(name, 'UID');
    const held = await hold('Lines', 'access exclusive');
    const running = run(name);
    await held.reached();
    await rollback(name);
    await held.release();
    await running;
    const uids = await values(name, 'UID');
    expect([uids.length, uids.filter((uid) => withdrawn.includes(uid))]).toEqual([30, []]);
  });

  test('is not dropped while its run has yet to complete it', async () => {
    const name = await define(
      { advancedProperties: IN_PARTS.advancedProperties, pipes: [{ from: 'Lines' }] },
      { Id: 'integer = in.Id' },
    );
    const held = await hold(name);
    const running = run(name);
    await held.reached();
    await dropDiscarded(db);
    expect(await unclaimed()).toBe(3);
    await held.release();
    await running;
    expect([await values(name, 'Id'), await unclaimed()]).toEqual([ids.map(String), 0]);
  });

  test('stops on every connection when it is cancelled', async () => {
    const slow = 'integer = do($n = 0, forEach($a, 1..9000, forEach($b, 1..9000, $n = $n + in.Id)), $n)';
    const name = await define({ ...IN_PARTS, pipes: [{ from: 'Lines' }] }, { Id: slow });
    const stopper = new AbortController();
    const running = run(name, { signal: stopper.signal }).catch(() => 'stopped');
    const writing = `select from pg_stat_activity where datname = current_database() and state = 'active' and query ~ '^create +table'`;
    await expect.poll(async () => (await pool.query(writing)).rowCount, EVENTUALLY).toBe(3);
    stopper.abort();
    expect([await running, (await pool.query(writing)).rowCount, await strays()]).toEqual(['stopped', 0, []]);
  });
});
