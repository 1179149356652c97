import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csv, refusal, testEngine } from '../support/engine.js';

const { apply, load, read, rollback, recordsets, strays } = await testEngine();

const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ keys: fc.array(fc.integer({ min: 1, max: 9 }), { maxLength: 3 }) }) },
  { weight: 2, arbitrary: fc.record({ count: fc.integer({ min: 1, max: 3 }) }) },
  { weight: 2, arbitrary: fc.record({ range: fc.constantFrom('latest', 'all'), keyed: fc.boolean() }) },
);

const complete = ({ sets }) => sets.filter(({ status }) => status === 'complete');
const shown = (state, range = state.range) =>
  complete(state)
    .slice(range === 'all' ? 0 : -1)
    .flatMap(({ records }) => records);
const isSound = (state) => !state.keyed || new Set(shown(state).map(({ key }) => key)).size === shown(state).length;

/** The state that the step asks for, or null where it makes no sense. */
function after(state, { keys, count, range, keyed }) {
  if (range) return { ...state, range, keyed };
  if (count) {
    const removed = complete(state).slice(-count);
    const sets = state.sets.map((set) => (removed.includes(set) ? { ...set, status: 'rolledBack' } : set));
    return removed.length < count ? null : { ...state, sets };
  }
  const replaced = state.keyed && state.range === 'latest' ? shown(state) : [];
  const records = keys.map((key, at) => {
    const serial = state.made + at + 1;
    return { key, serial, uid: replaced.find((old) => old.key === key)?.uid ?? serial };
  });
  return { ...state, made: state.made + keys.length, sets: [...state.sets, { status: 'complete', records }] };
}

function define(name, { range, keyed }) {
  const attributes = [
    { name: 'Key', type: 'integer', primaryKey: keyed },
    { name: 'Serial', type: 'integer' },
  ];
  return apply({ name, defaultDataRange: range, attributes });
}

function take(name, state, { keys, count, ...settings }) {
  if (count) return rollback(name, count);
  if (!keys) return define(name, settings);
  const rows = keys.map((key, at) => [key, state.made + at + 1]);
  return load(name, csv('Key,Serial', rows));
}

let tables = 0;

test('imports, rollbacks and changes of range and key agree with a list in memory', async () => {
  const start = fc.record({ range: fc.constantFrom('latest', 'all'), keyed: fc.boolean() });
  const property = fc.asyncProperty(start, fc.array(step, { minLength: 14, maxLength: 14 }), async (first, steps) => {
    const name = `History${++tables}`;
    let state = { ...first, made: 0, sets: [] };
    await define(name, state);
    for (const each of steps) {
      const next = after(state, each);
      if (next && isSound(next)) {
        await take(name, state, each);
        state = next;
      } else {
        expect(await refusal(take(name, state, each))).toMatch(next ? /Key is the primary key/ : /cannot be rolled/);
      }
      for (const range of [undefined, 'all']) {
        expect(await read(name, ['Key', 'Serial', 'UID'], { range })).toEqual(
          shown(state, range).map(({ key, serial, uid }) => [key, serial, uid].map(String)),
        );
      }
    }
    expect((await recordsets(name)).map(({ status, records }) => [status, records]).reverse()).toEqual(
      state.sets.map(({ status, records }) => [status, records.length]),
    );
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 2026), numRuns: 14, endOnFailure: true });
  expect(await strays()).toEqual([]);
});
