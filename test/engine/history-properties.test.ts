import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isOutOfDate, listed, shown, startState, STEPS, stored } from '../history/naive-history.js';
import { testHistory } from '../history/support.js';
import { csv, refusal } from '../support/engine.js';

const history = await testHistory();
const { apply, read, undo, recordsets, strays, context } = history;

const key = fc.integer({ min: 1, max: 6 });
const [pick, downstream] = [fc.nat(50), fc.boolean()];
const shape = { range: fc.constantFrom('latest', 'all'), keyed: fc.boolean() };
const limits = {
  keep: fc.constantFrom(1, 2),
  keepSuperseded: fc.constantFrom(null, 0, 2),
  above: fc.constantFrom(0, 0, 3),
};
const kinds = [
  [4, 'load', { keys: fc.array(key, { minLength: 1, maxLength: 3 }) }],
  [2, 'insert', { key }],
  [5, 'update', { pick, key }],
  [2, 'remove', { pick }],
  [2, 'run', {}],
  [3, 'last', { count: fc.constantFrom(1, 1, 2), downstream }],
  [3, 'one', { pick, downstream }],
  [1, 'revert', { pick, downstream }],
  [1, 'all', { downstream }],
  [5, 'restore', {}],
  [3, 'prune', {}],
  [1, 'purge', {}],
  [1, 'define', shape],
] as const;
const step = fc.oneof(
  ...kinds.map(([weight, kind, values]) => ({ weight, arbitrary: fc.tuple(fc.constant(kind), fc.record(values)) })),
);

function define(name, { range, keyed, keep, keepSuperseded, above }) {
  const attributes = [
    { name: 'Key', type: 'integer', primaryKey: keyed },
    { name: 'Serial', type: 'integer' },
  ];
  const retention = {
    keepRecordsets: keep,
    ...(keepSuperseded !== null && { keepSupersededRecordsets: keepSuperseded }),
    ...(above > 0 && { deleteFilter: { all: [{ attribute: 'Key', is: 'greaterThan', value: above }] } }),
  };
  const reader = {
    name: `${name}Read`,
    pipes: [{ from: name }],
    attributes: [{ name: 'Serial', type: 'integer', expression: 'in.Serial' }],
  };
  return apply({ name, defaultDataRange: range, retention, attributes }, reader);
}

/** Turns a step's `pick` into a record or a recordset, or gives null where there is none. */
function aimed(state, kind, values) {
  if (!('pick' in values)) return values;
  const among = ['update', 'remove'].includes(kind) ? shown(state) : listed(state).filter(({ complete }) => complete);
  const { serial, made, id } = among[values.pick % among.length] ?? {};
  return among.length > 0 ? { ...values, serial, made, id } : null;
}

function take(name, state, kind, { keys, key, serial, count, id, downstream, ...settings }) {
  const next = state.versions.length + 1;
  const actions = {
    define: () => define(name, { ...state, ...settings }),
    load: () =>
      history.load(
        name,
        csv(
          'Key,Serial',
          keys.map((each, at) => [each, next + at]),
        ),
      ),
    insert: () => history.insert(name, { Key: key, Serial: next }),
    update: () => history.update(name, { Serial: serial }, { Key: key, Serial: next }),
    remove: () => history.remove(name, { Serial: serial }),
    run: () => history.run(`${name}Read`),
    last: () => undo(name, { last: count }, { downstream }),
    one: () => undo(name, { recordset: id }, { downstream }),
    revert: () => undo(name, { revertTo: id }, { downstream }),
    all: () => undo(name, { all: true }, { downstream }),
    restore: () => history.restore(name),
    prune: () => history.prune(name),
    purge: async () => {
      for (const each of [name, `${name}Read`]) await history.age(each, 15);
      await history.retention.system(context);
    },
  };
  return actions[kind]();
}

async function expectSame(name, state) {
  const values = (versions) => versions.map(({ key, serial, uid }) => [key, serial, uid].map(String));
  const statusOf = ({ complete }) => (complete ? 'complete' : 'rolledBack');
  for (const range of [undefined, 'all']) {
    for (const history of [false, true])
      expect(await read(name, ['Key', 'Serial', 'UID'], { range, history })).toEqual(
        values(shown(state, range, history)),
      );
  }
  await history.expectSound(name);
  const found = (await recordsets(name)).reverse();
  expect(found.map(({ status, records }) => [status, records])).toEqual(
    listed(state).map((set) => [statusOf(set), stored(state, set).length]),
  );
  listed(state).forEach((set, position) => (set.id = found[position].id));
  expect(
    (await recordsets(`${name}Read`)).reverse().map(({ status, outOfDate }) => [status, outOfDate !== null]),
  ).toEqual(state.runs.filter(({ deleted }) => !deleted).map((run) => [statusOf(run), isOutOfDate(state, run)]));
  const newest = state.runs.findLast(({ complete }) => complete);
  expect((await read(`${name}Read`, ['Serial'])).map(Number)).toEqual(newest?.serials ?? []);
}

let tables = 0;

test('imports, runs, edits, rollbacks, restores and prunes agree with lists in memory', async () => {
  const steps = fc.array(step, { minLength: 30, maxLength: 30 });
  const property = fc.asyncProperty(fc.record({ ...shape, ...limits }), steps, async (settings, taken) => {
    const name = `History${++tables}`;
    let state = startState(settings);
    await define(name, state);
    for (const [kind, given] of taken) {
      const values = aimed(state, kind, given);
      if (!values) continue;
      const next = structuredClone(state);
      const refused = STEPS[kind](next, values);
      if (refused) {
        expect(await refusal(take(name, state, kind, values))).toMatch(refused);
      } else {
        await take(name, state, kind, values);
        state = next;
      }
      await expectSame(name, state);
    }
  });
  const [seed, numRuns] = [Number(process.env.SEED ?? 2026), Number(process.env.RUNS ?? 12)];
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  expect(await strays()).toEqual([]);
}, 600_000);
