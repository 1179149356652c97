// Each entry is an attribute's name, its type, its expression, the same in JavaScript, and any other settings.
import { ATTRIBUTES, column, max, min, sum } from './values.js';

export const OUTPUT_FILTERS = {
  '_out.Qty > 0': (out) => out.Qty !== null && out.Qty > 0,
  '_out.Code != "a"': (out) => out.Code !== 'a',
  '_out.Qty': (out) => Boolean(out.Qty),
};

/** `_out.Qty` stands for that attribute's expression, since the list is made before any attribute. */
export const OUTPUT_MULTIPLIERS = {
  '[7, 5]': () => [7, 5],
  '1..(_out.Qty % 3)': ({ Qty }) => [1, 2].filter((each) => each <= Qty % 3),
};

const whole = ({ set }, name) => column(Object.values(set.lists).flat(), name);
const first = ({ seen }, pipe, name) => seen[pipe][0]?.[name] ?? null;

/** Every table begins with the sources' four attributes, which the rest are computed from. */
export function leading({ type, pulls }) {
  const each = (expression, compute) =>
    ATTRIBUTES.map(({ name, type: its }, at) => [name, its, expression(name, at), (row) => compute(row, name, at)]);
  const own = (row, name) => row.record[name];
  if (type === 'calculate') return each((name) => `_this.${name}`, own);
  if (type === 'calculateBySet') return each((name) => `_current.${name}`, own);
  if (type === 'cartesian' || pulls.some(({ multiplier }) => multiplier)) {
    const pipe = (at) => pulls[at % pulls.length].name;
    return each(
      (name, at) => `first(${pipe(at)}.${name})`,
      (row, name, at) => first(row, pipe(at), name),
    );
  }
  return [
    ['Id', 'integer', 'first(_this.Id)', (row) => whole(row, 'Id')[0]],
    ['Code', 'string', 'max(_this.Code)', (row) => max(whole(row, 'Code'))],
    ['Day', 'date', 'min(_this.Day)', (row) => min(whole(row, 'Day'))],
    ['Qty', 'integer', 'sum(_this.Qty)', (row) => sum(whole(row, 'Qty'))],
  ];
}

export function summaries({ name: pipe, aggregates = [] }) {
  const of = (name) => (row) => column(row.seen[pipe], name);
  const [qty, id, code] = [of('Qty'), of('Id'), of('Code')];
  const fractions = aggregates.filter(({ name, attribute }) => name !== attribute);
  return [
    [`${pipe}Count`, 'integer', `countElements(${pipe})`, (row) => id(row).length],
    [`${pipe}Sum`, 'integer', `sum(${pipe}.Qty)`, (row) => sum(qty(row))],
    [`${pipe}Min`, 'string', `min(${pipe}.Code)`, (row) => min(code(row))],
    [`${pipe}Max`, 'integer', `max(${pipe}.Qty)`, (row) => max(qty(row))],
    [`${pipe}First`, 'integer', `first(${pipe}.Id)`, (row) => id(row)[0] ?? null],
    [`${pipe}Second`, 'integer', `${pipe}.Id[2]`, (row) => id(row)[1] ?? null],
    [`${pipe}Last`, 'integer', `last(${pipe}.Qty)`, (row) => qty(row).at(-1) ?? null],
    ...fractions.map(({ name }) => [
      pipe + name,
      'integer',
      `round(100 * ${pipe}.${name})`,
      (row) => first(row, pipe, name),
    ]),
  ];
}

function ofSets({ pulls: [{ group }] }) {
  const typeOf = (name) => ATTRIBUTES.find((each) => each.name === name).type;
  return [
    ['Size', 'integer', '_count', (row) => whole(row, 'Id').length],
    ...group.map((name, at) => [`Key${at}`, typeOf(name), `_key[${at + 1}]`, ({ set }) => set.key[at]]),
  ];
}

const PIPE_NAME = ['Pipe', 'string', '_pipeName', ({ pipe }) => pipe.name];

function ofItems({ pulls }) {
  const last = pulls.at(-1).name;
  return [
    PIPE_NAME,
    ['Item', 'integer', '_itemNumber', (row) => row.itemNumber],
    ['PipeItem', 'integer', '_pipeItemNumber', (row) => row.pipeItemNumber],
    ['Before', 'integer', '_this.Id[_itemNumber - 1]', (row) => whole(row, 'Id')[row.itemNumber - 2] ?? null],
    ['After', 'integer', `${last}.Id[_pipeItemNumber + 1]`, (row) => row.seen[last][row.pipeItemNumber]?.Id ?? null],
  ];
}

export function ofInput(table) {
  const { type, pulls, elements, outputMultiplier } = table;
  return [
    ...(elements ? [['Round', 'string', '_inputMultiplier', (row) => row.element]] : []),
    ...(outputMultiplier ? [['Part', 'integer', '_outputMultiplier', (row) => row.part]] : []),
    ...(type === 'calculate' ? [PIPE_NAME] : type === 'cartesian' ? [] : ofSets(table)),
    ...(type === 'calculateBySet' ? ofItems(table) : []),
    ...pulls.flatMap(summaries),
  ];
}
