// The rules of a run, written as plainly as they can be, over records held in memory.

export const ATTRIBUTES = [
  { name: 'Id', type: 'integer' },
  { name: 'Code', type: 'string' },
  { name: 'Day', type: 'date' },
  { name: 'Qty', type: 'integer' },
];

/** A null on either side fails it. */
const strict = (holds) => (value, operand) => value !== null && operand !== null && holds(value, operand);
const not =
  (test) =>
  (...values) =>
    !test(...values);
const equals = strict((value, operand) => value === operand);
const isIn = (value, ...operands) => operands.includes(value);
const isNull = (value) => value === null;
const contains = strict((value, part) => value.includes(part));
const startsWith = strict((value, part) => value.startsWith(part));
const endsWith = strict((value, part) => value.endsWith(part));
const wildcards = (pattern) => new RegExp(`^${pattern.replaceAll('_', '.').replaceAll('%', '.*')}$`);

export const TESTS = {
  equals,
  notEquals: not(equals),
  lessThan: strict((a, b) => a < b),
  lessThanOrEqual: strict((a, b) => a <= b),
  greaterThan: strict((a, b) => a > b),
  greaterThanOrEqual: strict((a, b) => a >= b),
  between: (value, low, high) => value !== null && value >= low && value <= high,
  in: isIn,
  notIn: not(isIn),
  isNull,
  isNotNull: not(isNull),
  contains,
  notContains: not(contains),
  startsWith,
  notStartsWith: not(startsWith),
  endsWith,
  notEndsWith: not(endsWith),
  like: strict((value, pattern) => wildcards(pattern).test(value)),
};

/** `out` is the record being built. An expression is either `_out.Name` or a literal. */
export function passes(term, record, out = {}) {
  if (!term) return true;
  if (term.all) return term.all.every((each) => passes(each, record, out));
  if (term.any) return term.any.some((each) => passes(each, record, out));
  const operands = term.expression ? [evaluate(term.expression, out)] : [term.value ?? []].flat();
  const fold = (value) => (term.ignoreCase && value !== null ? value.toLowerCase() : value);
  return TESTS[term.is](fold(record[term.attribute]), ...operands.map(fold));
}

function evaluate(expression, out) {
  return expression.startsWith('_out.') ? out[expression.slice('_out.'.length)] : JSON.parse(expression);
}

function compare(a, b, descending = false) {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return a < b === descending ? 1 : -1;
}

function through(pipe, sources, out) {
  const keys = [...pipe.group, ...pipe.sort].map((key) => key.split(' '));
  return sources[pipe.from]
    .filter((record) => passes(pipe.filter, record, out))
    .sort((a, b) => keys.map(([name, desc]) => compare(a[name], b[name], Boolean(desc))).find(Boolean) ?? 0);
}

const present = (list) => list.filter((value) => value !== null);
const reduced = (combine) => (list) => (present(list).length > 0 ? present(list).reduce(combine) : null);
const sum = reduced((a, b) => a + b);
const min = reduced((a, b) => (a < b ? a : b));
const max = reduced((a, b) => (a > b ? a : b));
const column = (records, name) => records.map((record) => record[name]);

/** Each entry is an attribute's name, its type, its expression, and the same in JavaScript. */
function summaries(pipe, recordsOf) {
  const of = (name) => (set, out) => column(recordsOf(set, out), name);
  const [qty, id, code] = [of('Qty'), of('Id'), of('Code')];
  return [
    [`${pipe}Count`, 'integer', `countElements(${pipe})`, (...at) => id(...at).length],
    [`${pipe}Sum`, 'integer', `sum(${pipe}.Qty)`, (...at) => sum(qty(...at))],
    [`${pipe}Min`, 'string', `min(${pipe}.Code)`, (...at) => min(code(...at))],
    [`${pipe}Max`, 'integer', `max(${pipe}.Qty)`, (...at) => max(qty(...at))],
    [`${pipe}First`, 'integer', `first(${pipe}.Id)`, (...at) => id(...at)[0] ?? null],
    [`${pipe}Second`, 'integer', `${pipe}.Id[2]`, (...at) => id(...at)[1] ?? null],
    [`${pipe}Last`, 'integer', `last(${pipe}.Qty)`, (...at) => qty(...at).at(-1) ?? null],
  ];
}

function pulledAttributes(type, pulls) {
  const all = (set, name) => column(Object.values(set).flat(), name);
  if (type === 'calculate') {
    return [
      ...ATTRIBUTES.map(({ name, type }) => [name, type, `_this.${name}`, (set) => all(set, name)[0]]),
      ...pulls.map(({ name }) => [`${name}Qty`, 'integer', `${name}.Qty`, (set) => set[name][0]?.Qty ?? null]),
    ];
  }
  return [
    ['Id', 'integer', 'first(_this.Id)', (set) => all(set, 'Id')[0]],
    ['Code', 'string', 'max(_this.Code)', (set) => max(all(set, 'Code'))],
    ['Day', 'date', 'min(_this.Day)', (set) => min(all(set, 'Day'))],
    ['Qty', 'integer', 'sum(_this.Qty)', (set) => sum(all(set, 'Qty'))],
    ['Size', 'integer', '_count', (set) => all(set, 'Id').length],
    ...pulls[0].group.map((name, at) => [
      `Key${at}`,
      ATTRIBUTES.find((each) => each.name === name).type,
      `_key[${at + 1}]`,
      (set) => all(set, name)[0],
    ]),
    ...pulls.flatMap(({ name }) => summaries(name, (set) => set[name])),
  ];
}

function candidateSets(type, pulls, sources) {
  const sets = new Map();
  for (const [position, pipe] of pulls.entries()) {
    for (const [place, record] of through(pipe, sources).entries()) {
      const key = pipe.group.map((name) => record[name]);
      const identity = type === 'calculate' ? [position, place] : [...key, key.includes(null) ? position : 0];
      const entry = sets.get(JSON.stringify(identity)) ?? {
        identity,
        set: Object.fromEntries(pulls.map(({ name }) => [name, []])),
      };
      entry.set[pipe.name].push(record);
      sets.set(JSON.stringify(identity), entry);
    }
  }
  return [...sets.values()]
    .sort((a, b) => a.identity.map((part, at) => compare(part, b.identity[at])).find(Boolean) ?? 0)
    .map(({ set }) => set)
    .filter((set) => pulls.every(({ name, mandatory }) => !mandatory || set[name].length > 0));
}

export const OUTPUT_FILTERS = {
  '_out.Qty > 0': (out) => out.Qty !== null && out.Qty > 0,
  '_out.Code != "a"': (out) => out.Code !== 'a',
  '_out.Qty': (out) => Boolean(out.Qty),
};

/** The attributes that a table with these pipes is given, and the records that it should then make. */
export function analyse({ type, pulls, lookups, outputFilter }, sources) {
  const matches = (pipe) => (_set, out) =>
    through(pipe, sources, out).filter((record) =>
      Object.keys(pipe.index).every((name) => record[name] !== null && record[name] === out[name]),
    );
  const fields = [...pulledAttributes(type, pulls), ...lookups.flatMap((pipe) => summaries(pipe.name, matches(pipe)))];
  const records = candidateSets(type, pulls, sources)
    .map((set) => fields.reduce((out, [name, , , compute]) => ({ ...out, [name]: compute(set, out) }), {}))
    .filter(OUTPUT_FILTERS[outputFilter] ?? (() => true));
  return { attributes: fields.map(([name, type, expression]) => ({ name, type, expression })), records };
}
