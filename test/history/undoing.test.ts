import fc from 'fast-check';
import { expect, test } from 'vitest';
import { definitionId } from '../../src/engine/recordsets/definition.js';
import { lockStoredTable } from '../../src/engine/storage/stored-table.js';
import { UserError } from '../../src/platform/user-error.js';
import { csv } from '../support/engine.js';
import { testHistory } from './support.js';

// Laws that hold for every kind of table, including those that the naive history does not model.

const history = await testHistory();
const { apply, load, read, undo, recordsets, context } = history;

const key = fc.integer({ min: 1, max: 5 });
const keys = fc.uniqueArray(key, { minLength: 1, maxLength: 3 });
const design = { audited: fc.constantFrom(true, true, false), type: fc.constantFrom('integer', 'decimal') };
const kinds = [
  [4, 'feed', { keys }],
  [2, 'byKey', { keys }],
  [2, 'insert', { key }],
  [3, 'update', { key }],
  [2, 'rekey', { key, to: key }],
  [3, 'comment', { key }],
  [2, 'remove', { key }],
  [1, 'correctFeed', { key }],
  [4, 'one', { pick: fc.nat(4) }],
  [3, 'restore', {}],
  [2, 'prune', {}],
  [1, 'purge', {}],
  [1, 'define', design],
] as const;
const step = fc.oneof(
  ...kinds.map(([weight, kind, values]) => ({ weight, arbitrary: fc.tuple(fc.constant(kind), fc.record(values)) })),
);

const FED = { name: 'in', from: 'feed' };
const SORTS = {
  latest: {},
  all: { defaultDataRange: 'all' },
  computed: { pipes: [FED] },
  unread: { pipes: [FED], defaultDataRange: 'all' },
  selfUpdating: { pipes: [FED, { name: 'old', type: 'lookup', index: { Key: 'in.Key' } }], supersedeOnPipe: 'old' },
};

function define(name, { sort, audited, type }) {
  const pipes = SORTS[sort].pipes?.map((pipe) => ({ ...pipe, from: pipe.from ? `${name} feed` : name }));
  const computed = (expression) => (pipes ? { expression } : {});
  return apply({
    ...{ name, ...SORTS[sort], pipes, auditManualChanges: audited || Boolean(pipes) },
    retention: { keepRecordsets: 2, keepSupersededRecordsets: 3 },
    attributes: [
      { name: 'Key', type, primaryKey: true, ...computed('in.Key') },
      { name: 'N', type, ...computed('in.N') },
      { name: 'Note', type: 'string', kept: true },
    ],
  });
}

const refusable = (work: Promise<unknown>) =>
  work.then(
    () => true,
    (error) => (error instanceof UserError ? false : Promise.reject(error)),
  );

let [tables, serial] = [0, 0];

async function take(name, sort, kind, values) {
  const { keys = [], key, to, pick, ...settings } = values;
  const N = ++serial;
  const file = csv(
    'Key,N',
    keys.map((each) => [each, N]),
  );
  const runs = 'pipes' in SORTS[sort];
  const actions = {
    feed: () => (runs ? load(`${name} feed`, file).then(() => history.run(name)) : load(name, file)),
    byKey: () => (runs ? history.run(name) : load(name, file, { key: ['Key'] })),
    correctFeed: () => history.update(`${name} feed`, { Key: key }, { N }).then(() => history.run(name)),
    insert: () => history.insert(name, { Key: key, N }),
    update: () => history.update(name, { Key: key }, { N }),
    rekey: () => history.update(name, { Key: key }, { Key: to }),
    comment: () => history.update(name, { Key: key }, { Note: `n${N}` }),
    remove: () => history.remove(name, { Key: key }),
    one: async () => undo(name, { recordset: (await recordsets(name))[pick]?.id ?? 0 }),
    restore: () => history.restore(name),
    prune: () => history.prune(name),
    purge: () => history.age(name, 15).then(() => history.retention.system(context)),
    define: () => define(name, { sort, audited: settings.audited, type: settings.type }),
  };
  return refusable(actions[kind]());
}

test('whatever is added can be taken back and restored exactly, and counts and keys stay sound', async () => {
  const start = fc.record({ sort: fc.constantFrom(...Object.keys(SORTS)), ...design });
  const property = fc.asyncProperty(
    start,
    fc.array(step, { minLength: 25, maxLength: 25 }),
    async (settings, steps) => {
      const name = `Undone${++tables}`;
      await apply({ name: `${name} feed`, attributes: ['Key', 'N'].map((each) => ({ name: each, type: 'integer' })) });
      await define(name, settings);
      const look = async () => ({
        shown: await read(name, ['Key', 'N', 'Note', 'UID']),
        all: await read(name, ['Key', 'N', 'Note', 'UID'], { range: 'all', history: true }),
      });
      let before = await look();
      for (const [kind, values] of steps) {
        const known = await history.ids(name);
        const done = await take(name, settings.sort, kind, values);
        const after = await look();
        const added = (await recordsets(name)).filter(
          ({ id, completion }) => !known.includes(id) && completion !== null,
        );
        if (added.length > 0 && !added[0].inPlace) {
          await undo(name, { last: added.length });
          expect(await look(), `${kind} undone`).toEqual(before);
          await history.restore(name);
          expect(await look(), `${kind} restored`).toEqual(after);
        } else if (!done || kind === 'purge' || kind === 'define') {
          expect(after, kind).toEqual(before);
        }
        if (kind === 'prune' && ['latest', 'computed', 'selfUpdating'].includes(settings.sort))
          expect(after.shown).toEqual(before.shown);
        expect(new Set(after.shown.map(([each]) => each)).size).toBe(after.shown.length);
        await history.expectSound(name);
        before = after;
      }
    },
  );
  const [seed, numRuns] = [Number(process.env.SEED ?? 5), Number(process.env.RUNS ?? 6)];
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  expect(await history.strays()).toEqual([]);
}, 600_000);

test.each(['latest', 'all'])(
  'every kind of write at once fails only by refusal, and leaves a %s table sound',
  async (sort) => {
    const name = `Crowded ${sort}`;
    await define(name, { sort, audited: true, type: 'integer' });
    const writers = fc.sample(fc.array(step, { minLength: 25, maxLength: 25 }), {
      seed: Number(process.env.SEED ?? 5),
      numRuns: 4,
    });
    await Promise.all(
      writers.map(async (steps) => {
        for (const [kind, values] of steps) await take(name, sort, kind, values);
      }),
    );
    await history.expectSound(name);
    const shown = await history.values(name, 'Key');
    expect(new Set(shown).size).toBe(shown.length);
  },
);

test.each(['feed', 'byKey'])(
  'the first import (%s) under a definition does not deadlock with a writer that holds the table',
  async (kind) => {
    const name = `Contested ${kind}`;
    await define(name, { sort: 'latest', audited: true, type: 'integer' });
    const [model, table] = [await history.model(), await history.table(name)];
    const blocked = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
    const { importing, definition } = await history.db.transaction(async (writer) => {
      await lockStoredTable(writer, table.id);
      const importing = take(name, 'latest', kind, { keys: [1] });
      await expect.poll(async () => (await history.pool.query(blocked)).rowCount).toBe(1);
      return { importing, definition: await definitionId(writer, model, table) };
    });
    expect(await importing).toBe(true);
    expect((await recordsets(name)).map((each) => each.definitionId)).toEqual([definition]);
  },
);
