import fc from 'fast-check';
import { COMPARATORS } from '../../../src/engine/filter/comparators.js';
import { OUTPUT_FILTERS, OUTPUT_MULTIPLIERS } from './attributes.js';
import { EXTRACTION_FILTERS } from './look-ups.js';

const VALUES = {
  Code: fc.constantFrom('a', 'A', 'ab', 'b', 'É', 'é', 'a%', 'a_'),
  Day: fc.constantFrom('2026-01-31', '2026-02-01', '2026-02-02', '2026-10-09'),
  Qty: fc.constantFrom(-3, 0, 1, 2, 10),
};
const NAMES = Object.keys(VALUES);
export const SOURCES = ['Left', 'Right'];

const orNull = (values) => fc.option(values, { freq: 4 });
export const record = fc.record(Object.fromEntries(NAMES.map((name) => [name, orNull(VALUES[name])])));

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

export const conditionsWith = (is, expressions) =>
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
const rarely = (values) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, { arbitrary: values, weight: 1 });
const sometimes = (values) => fc.oneof(fc.constant(undefined), values);
const yes = fc.constant(true);
const keyOf = (choices) => fc.constantFrom(...Object.keys(choices));
const extreme = fc.constantFrom('minimum', 'maximum');
const figure = fc.constantFrom('count', 'distinct', 'sum', 'minimum', 'maximum');

const stages = {
  from,
  sort,
  maxPerGroup: rarely(fc.constantFrom(1, 1, 2, 3)),
  functions: rarely(fc.record({ Id: figure, Code: extreme, Day: extreme, Qty: figure })),
  mandatory: rarely(yes),
};
const pull = fc.record({
  ...stages,
  filter: filter([]),
  multiplier: rarely(yes),
  directed: sometimes(yes),
  byElement: sometimes(yes),
});
const lookup = fc.record({
  ...stages,
  filter: filter(['_out.']),
  index: names,
  multiplier: rarely(yes),
  best: rarely(yes),
  extraction: rarely(keyOf(EXTRACTION_FILTERS)),
  readsInput: fc.boolean(),
});

/** Each aggregate takes its attribute's name, so that every pipe gives the same four. */
function aggregatesOf(functions, group, more = []) {
  const own = Object.entries(functions ?? {}).filter(([name]) => !group.includes(name));
  return functions && [...own.map(([name, called]) => ({ name, attribute: name, function: called })), ...more];
}

const MEAN = { name: 'Mean', attribute: 'Qty', function: 'average' };
const SHARE = { name: 'Share', attribute: 'Qty', function: 'percent' };

function pullPipe({ functions, directed, byElement, ...pipe }, at, table) {
  const { type, group, keyTolerances, elements } = table;
  const merges = type === 'merge' || type === 'aggregate';
  const isDirected = directed && merges && at > 0 && group.length > 0 && !keyTolerances;
  const ofElement = { attribute: 'Code', is: 'notEquals', expression: '_inputMultiplier' };
  return {
    ...pipe,
    name: `p${at}`,
    group,
    filter: elements && byElement ? { all: [ofElement, pipe.filter].filter(Boolean) } : pipe.filter,
    // The rules do not order several groups' aggregates within one set, nor say what whole a Directed pipe has.
    aggregates: keyTolerances ? undefined : aggregatesOf(functions, group, isDirected ? [MEAN] : [MEAN, SHARE]),
    mandatory: merges || type === 'calculateBySet' ? pipe.mandatory : undefined,
    multiplier: merges && at < 2 ? pipe.multiplier : undefined,
    strategy: isDirected ? 'directed' : undefined,
  };
}

function lookupPipe({ functions, best, extraction, ...pipe }, at, { carries }) {
  const keys = best ? [...pipe.index.filter((name) => name !== 'Code'), 'Code'] : pipe.index;
  const multiplier = at === 0 ? pipe.multiplier : undefined;
  return {
    ...pipe,
    name: `l${at}`,
    type: 'lookup',
    group: [],
    index: Object.fromEntries(keys.map((name) => [name, `_out.${name}`])),
    indexType: best && 'best',
    extractionFilter: extraction?.replaceAll('pipe.', `l${at}.`),
    aggregates: aggregatesOf(functions, keys, [MEAN]),
    multiplier,
    mandatory: multiplier && pipe.mandatory,
    // A table that carries values must multiply its records first.
    readsInput: pipe.readsInput || Boolean(multiplier && carries),
  };
}

/** A tolerance on the first key that can have one. */
function tolerancesOf({ type, group, tolerance }) {
  const at = group.findIndex((name) => name !== 'Code');
  const applies = tolerance && at >= 0 && type !== 'calculate' && type !== 'cartesian';
  return applies ? group.map((_name, position) => (position === at ? tolerance : 0)) : undefined;
}

const drawnModel = fc.record({
  type: fc.constantFrom('calculate', 'merge', 'merge', 'aggregate', 'calculateBySet', 'calculateBySet', 'cartesian'),
  group: fc.oneof(names, fc.shuffledSubarray(NAMES, { minLength: 1, maxLength: 2 })),
  pulls: fc.array(pull, { minLength: 1, maxLength: 3 }),
  lookups: fc.array(lookup, { maxLength: 2 }),
  tolerance: sometimes(fc.constantFrom(1, 2, 9)),
  elements: rarely(fc.constant(['a', 'É', 'a'])),
  outputMultiplier: rarely(keyOf(OUTPUT_MULTIPLIERS)),
  outputFilter: sometimes(keyOf(OUTPUT_FILTERS)),
  filtersInput: fc.constantFrom(true, true, false),
  carries: sometimes(fc.constantFrom('_cache', '_cache', 'cache()', 'shared cache()', '_cacheRecord')),
});

function finished(drawn) {
  const table = { ...drawn, keyTolerances: tolerancesOf(drawn) };
  return {
    ...table,
    pulls: drawn.pulls.slice(0, drawn.type === 'cartesian' ? 2 : 3).map((pipe, at) => pullPipe(pipe, at, table)),
    lookups: drawn.lookups.map((pipe, at) => lookupPipe(pipe, at, table)),
  };
}

export const model = drawnModel.map(finished);

const plain = (pipe) => ({ ...pipe, multiplier: undefined, directed: undefined });
const SPLITS = { tolerance: undefined, elements: undefined, carries: undefined };

/** Merges that are joined, where their keys are unique. */
export const joinable = drawnModel
  .filter(({ pulls, group }) => pulls.length > 1 && group.length > 0)
  .map((drawn) => finished({ ...drawn, ...SPLITS, type: 'merge', pulls: drawn.pulls.map(plain) }));

/** Calculates whose look-ups are not grouped, where their keys are unique. */
export const plainLookups = drawnModel
  .filter(({ lookups }) => lookups.length > 0 && lookups.every(({ index }) => index.length > 0))
  .map((drawn) => {
    const whole = { filter: undefined, maxPerGroup: undefined, functions: undefined };
    return finished({
      ...drawn,
      ...SPLITS,
      ...{ type: 'calculate', group: [], outputMultiplier: undefined },
      pulls: drawn.pulls.slice(0, 1).map((pipe) => ({ ...pipe, ...whole })),
      lookups: drawn.lookups.map((pipe) => ({
        ...plain(pipe),
        filter: undefined,
        best: undefined,
        extraction: undefined,
      })),
    });
  });

/** Tables that keep the first few of each group. */
export const firstFew = fc
  .tuple(drawnModel, fc.constantFrom(...NAMES), fc.integer({ min: 1, max: 3 }))
  .map(([drawn, name, maxPerGroup]) => {
    const limited = (pipe) => ({
      ...plain(pipe),
      maxPerGroup,
      filter: JSON.stringify(pipe.filter ?? '').includes('expression') ? undefined : pipe.filter,
    });
    return finished({
      ...drawn,
      ...SPLITS,
      group: [name],
      pulls: drawn.pulls.map(limited),
      lookups: drawn.lookups.map(limited),
    });
  });
