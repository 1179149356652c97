import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMPARATORS } from '../../src/engine/filter/comparators.js';
import { csv, testEngine } from '../support/engine.js';
import { analyse, ATTRIBUTES, OUTPUT_FILTERS, TESTS } from './naive-analysis.js';

const { apply, load, run, read, rollback } = await testEngine();

const VALUES = {
  Code: fc.constantFrom('a', 'A', 'ab', 'b', 'É', 'é', 'a%', 'a_'),
  Day: fc.constantFrom('2026-01-31', '2026-02-01', '2026-10-09'),
  Qty: fc.constantFrom(-3, 0, 1, 2, 10),
};
const NAMES = Object.keys(VALUES);
const SOURCES = ['Left', 'Right'];

const orNull = (values) => fc.option(values, { freq: 4 });
const record = fc.record(Object.fromEntries(NAMES.map((name) => [name, orNull(VALUES[name])])));

function condition(attribute, is, expressions) {
  const value = VALUES[attribute];
  const literal = {
    nothing: fc.constant({}),
    one: fc.record({ value }),
    two: fc.record({ value: fc.tuple(value, value) }),
    many: fc.record({ value: fc.array(value, { minLength: 1, maxLength: 3 }) }),
  }[COMPARATORS[is].takes];
  const computed = [
    ...(attribute === 'Day' ? [] : [value.map((each) => JSON.stringify(each))]),
    ...expressions.map((prefix) => fc.constant(prefix + attribute)),
  ].map((expression) => fc.record({ expression }));
  const operand = COMPARATORS[is].takes === 'one' ? fc.oneof(literal, ...computed) : literal;
  return fc
    .tuple(operand, attribute === 'Code' ? fc.boolean() : fc.constant(false))
    .map(([given, ignoreCase]) => ({ attribute, is, ...given, ignoreCase }));
}

const conditionsWith = (is, expressions) =>
  (COMPARATORS[is].textOnly ? ['Code'] : NAMES).map((attribute) => condition(attribute, is, expressions));

function filter(expressions) {
  const one = fc.oneof(...Object.keys(COMPARATORS).flatMap((is) => conditionsWith(is, expressions)));
  const group = (term) =>
    fc
      .tuple(fc.constantFrom('all', 'any', 'any'), fc.array(term, { minLength: 1, maxLength: 2 }))
      .map(([match, terms]) => ({ [match]: terms }));
  return fc.option(group(fc.oneof(one, one, group(one))), { nil: undefined, freq: 2 });
}

const names = fc.shuffledSubarray(NAMES, { maxLength: 2 });
const sort = fc
  .tuple(names, fc.boolean(), fc.boolean())
  .map(([chosen, ...descending]) => chosen.map((name, at) => (descending[at] ? `${name} desc` : name)));
const from = fc.constantFrom(...SOURCES);
const pull = fc.record({ from, sort, filter: filter([]), mandatory: fc.constantFrom(false, false, true) });
const lookup = fc.record({ from, sort, filter: filter(['_out.']), index: names });

const model = fc
  .record({
    type: fc.constantFrom('calculate', 'merge', 'aggregate'),
    group: names,
    pulls: fc.array(pull, { minLength: 1, maxLength: 3 }),
    lookups: fc.array(lookup, { maxLength: 2 }),
    outputFilter: fc.option(fc.constantFrom(...Object.keys(OUTPUT_FILTERS)), { nil: undefined, freq: 2 }),
  })
  .map(({ type, group, pulls, lookups, outputFilter }) => ({
    type,
    outputFilter,
    pulls: pulls.map((pipe, at) => ({
      ...pipe,
      name: `p${at}`,
      group,
      mandatory: type === 'calculate' ? undefined : pipe.mandatory,
    })),
    lookups: lookups.map((pipe, at) => ({
      ...pipe,
      name: `l${at}`,
      type: 'lookup',
      group: [],
      index: Object.fromEntries(pipe.index.map((name) => [name, `_out.${name}`])),
    })),
  }));

let made = 0;

/** Each source adds up from two recordsets, with a rolled-back one between them. */
async function loadSources(data) {
  const sources = {};
  for (const [at, source] of SOURCES.entries()) {
    const records = data[at].map((values, place) => ({ Id: at * 100 + place, ...values }));
    const file = (part) => csv('Id,Code,Day,Qty', part.map(Object.values));
    const name = `${source}${++made}`;
    await apply({ name, defaultDataRange: 'all', attributes: ATTRIBUTES });
    await load(name, file(records.slice(0, 4)));
    await load(name, file([[999, 'a', '2026-01-31', 1]]));
    await rollback(name);
    await load(name, file(records.slice(4)));
    sources[source] = { name, records };
  }
  return sources;
}

async function expectAsNaive(table, sources) {
  const name = `Out${++made}`;
  const { attributes, records } = analyse(table, { Left: sources.Left.records, Right: sources.Right.records });
  const pipes = [...table.pulls, ...table.lookups].map((pipe) => ({ ...pipe, from: sources[pipe.from].name }));
  await apply({ name, type: table.type, outputFilter: table.outputFilter, pipes, attributes });
  await run(name);
  const columns = attributes.map((attribute) => attribute.name);
  expect(await read(name, columns), JSON.stringify({ table, sources })).toEqual(
    records.map((out) => columns.map((each) => out[each]?.toString() ?? null)),
  );
}

const seed = Number(process.env.SEED ?? 2026);
const records = (count, offset) => fc.sample(record, { seed: seed + offset, numRuns: count });

test.each([
  ['many duplicates and nulls', 24, 17, 45],
  ['few matches', 6, 3, 20],
  ['one empty input', 7, 0, 12],
  ['no input', 0, 0, 8],
])('generated models agree with the naive rules: %s', async (_title, left, right, numRuns) => {
  const sources = await loadSources([records(left, 1), records(right, 2)]);
  await fc.assert(
    fc.asyncProperty(model, (table) => expectAsNaive(table, sources)),
    { seed: seed + numRuns, numRuns, endOnFailure: true },
  );
});

test('every comparator agrees with the naive rules', async () => {
  expect(Object.keys(TESTS)).toEqual(Object.keys(COMPARATORS));
  const sources = await loadSources([records(40, 3), []]);
  for (const is of Object.keys(COMPARATORS)) {
    const pulls = conditionsWith(is, [])
      .flatMap((each) => fc.sample(each, { seed, numRuns: 3 }))
      .map((term, at) => ({ name: `p${at}`, from: 'Left', group: [], sort: [], filter: { all: [term] } }));
    await expectAsNaive({ type: 'calculate', pulls, lookups: [] }, sources);
  }
});
