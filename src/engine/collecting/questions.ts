import { checkExpression, nodesOf, variablesRead, type CheckedExpression, type Scope } from '../../expression/index.js';
import { withLookups, type CheckedTable, type ExpressionOwner } from '../analysis/checked-table.js';
import { withDependencies } from '../analysis/dependencies.js';
import type { Condition } from '../filter/filter.js';
import { enabledPipes, isPulled, tableOf, UID } from '../model.js';
import type { Attribute, Finding, Model, Pipe, Table } from '../model.js';
import { isCollector, type Collector } from './collector.js';
import { dependentSlots, useOf, type Slot } from './slots.js';

/** Far past the ids that objects are given. They are never stored. */
const FIRST_ID = 999_000_000;

/**
 * A collector whose expressions depend on the record being built is asked once for each different *question*: the
 * values of those expressions. Its records carry them in hidden attributes, and the pipe matches on those.
 */
export interface Questioning {
  readonly pipe: Pipe;
  readonly slots: readonly Slot[];
  /** For each slot, with the expression that gives its value. */
  readonly attributes: readonly Attribute[];
  /** How many of the table's attributes come before the pipe's first use. */
  readonly after: number;
  /** Computes the questions, from those attributes and the pipes that they need. */
  readonly table: Table;
}

export interface Questions {
  /** In the order in which they can be answered. */
  readonly pipes: readonly Questioning[];
  readonly findings: readonly Finding[];
}

export function questionsOf(model: Model, checked: CheckedTable): Questions {
  const pipes: Questioning[] = [];
  const findings: Finding[] = [];
  let nextId = FIRST_ID;
  for (const pipe of enabledPipes(checked.table)) {
    const collector = tableOf(model, pipe.sourceId);
    const slots = isCollector(collector) ? dependentSlots(model, collector, pipe) : [];
    const scope = checked.scopes.get(pipe);
    if (!isCollector(collector) || collector.isAnswered || slots.length === 0 || !scope) continue;
    const after = isPulled(pipe) ? 0 : firstUse(checked, pipe);
    const results = slots.map((slot) => checkSlot(checked, pipe, slot, scope, after));
    const expressions = results.filter((result) => typeof result !== 'string');
    results.forEach((result, at) => {
      const message = typeof result === 'string' && `In the ${slots[at]?.label} of ${collector.name}: ${result}`;
      if (message) findings.push({ objectId: pipe.id, property: 'sourceId', message });
    });
    if (expressions.length < slots.length) continue;
    const attributes = slots.map((slot, at) => hidden(nextId++, slot, expressions[at] as CheckedExpression));
    pipes.push({ pipe, slots, attributes, after, table: asker(checked, pipe, after, attributes, expressions) });
  }
  const stage = ({ pipe, after }: Questioning): number => (isPulled(pipe) ? -1 : after);
  return { pipes: pipes.sort((a, b) => stage(a) - stage(b)), findings };
}

function firstUse(checked: CheckedTable, pipe: Pipe): number {
  const uses = (owner: ExpressionOwner): boolean =>
    withLookups(checked, expressionsOf(checked, [owner])).some(({ pipeIds }) => pipeIds.includes(pipe.id));
  const { attributes } = checked.table;
  const at = uses('inputMultiplier') || uses('outputMultiplier') ? 0 : attributes.findIndex(uses);
  return at < 0 ? attributes.length : at;
}

function expressionsOf({ expressions }: CheckedTable, owners: readonly ExpressionOwner[]): CheckedExpression[] {
  return owners.flatMap((owner) => expressions.get(owner) ?? []);
}

/** Gives the expression, or what is wrong with it here. */
function checkSlot(
  checked: CheckedTable,
  pipe: Pipe,
  slot: Slot,
  scope: Scope,
  after: number,
): CheckedExpression | string {
  const use = useOf(slot, scope);
  const { expression, errors } = checkExpression(slot.expression, scope, use.as === 'list' ? { as: 'value' } : use);
  if (!expression) return errors.map(({ message }) => message).join(' ');
  if (expression.pipeIds.includes(pipe.id)) return `Look-up ${pipe.name} needs its own result to find its records.`;
  if (withDependencies(checked, expression).some(draws))
    return 'Its requests are worked out before the records are built, so they cannot depend on random() or a sequence.';
  const events = expressionsOf(
    checked,
    checked.steps.slice(after).map(({ owner }) => owner),
  ).flatMap(({ events }) => events);
  const first = events.findIndex((event) => 'pipeId' in event && event.pipeId === pipe.id);
  const read = variablesRead(expression.root);
  const isSetLate =
    events.slice(0, Math.max(first, 0)).some((event) => 'assigns' in event && read.includes(event.assigns)) ||
    (read.length > 0 && events.some((event) => 'site' in event && event.pipeId === pipe.id && event.site));
  return isSetLate
    ? `It can use a variable only if an earlier attribute sets it. Set it in a Local attribute above the one that reads ${pipe.name}.`
    : expression;
}

function draws({ sequenceIds, root }: CheckedExpression): boolean {
  return sequenceIds.length > 0 || nodesOf(root).some((node) => node.kind === 'call' && node.name === 'random');
}

function hidden(id: number, { expression: text }: Slot, { use, type }: CheckedExpression): Attribute {
  const isText = use.as === 'text' || type === 'null';
  const expression = isText ? `ifNull((${text}\n), _NULL, "" + (${text}\n))` : text;
  return { ...UID, id, name: `_asked${id}`, type: isText ? 'string' : type, expression };
}

/** The table as far as the pipe's first use, with the question's attributes as its only output. */
function asker(
  checked: CheckedTable,
  pipe: Pipe,
  after: number,
  asked: readonly Attribute[],
  expressions: readonly CheckedExpression[],
): Table {
  const { table } = checked;
  const earlier = table.attributes.slice(0, after);
  const outputMultiplier = isPulled(pipe) ? null : table.outputMultiplier;
  const owners: ExpressionOwner[] = [
    'inputMultiplier',
    ...(outputMultiplier ? ['outputMultiplier' as const] : []),
    ...earlier,
  ];
  const used = withLookups(checked, [...expressionsOf(checked, owners), ...expressions]).flatMap(
    ({ pipeIds }) => pipeIds,
  );
  const pipes = table.pipes
    .filter((each) => each !== pipe && (isPulled(each) ? !isPulled(pipe) : used.includes(each.id)))
    .map((each): Pipe => ({ ...each, dataExpected: false, onNoMatch: 'allow' }));
  return {
    ...table,
    ...(isPulled(pipe) && { type: 'calculate', keyTolerances: [] }),
    ...{
      storageType: 'inMemory',
      period: 'transactional',
      outputFilter: null,
      supersedePipeId: null,
      retireWhen: null,
    },
    outputMultiplier,
    pipes,
    attributes: [
      ...earlier.map((each) => ({ ...each, local: true, primaryKey: false, key: false, kept: false })),
      ...asked,
    ],
  };
}

/** The model in which the collectors have the hidden attributes, and are like any other source. */
export function answeredModel(model: Model, pipes: readonly Questioning[]): Model {
  const tables = new Map(model.tables);
  for (const { pipe, attributes } of pipes) {
    const collector = tables.get(pipe.sourceId) as Collector;
    const added = attributes.map((each) => ({ ...each, expression: null }));
    tables.set(collector.id, { ...collector, isAnswered: true, attributes: [...collector.attributes, ...added] });
  }
  return { ...model, tables };
}

/** The table whose pipes match on the hidden attributes. */
export function answeredTable(table: Table, pipes: readonly Questioning[]): Table {
  const matching = (pipe: Pipe): Pipe => {
    const keys = (pipes.find((each) => each.pipe.id === pipe.id)?.attributes ?? []).map(({ id, expression }) => ({
      attributeId: id,
      expression: expression ?? '',
    }));
    if (keys.length === 0) return pipe;
    if (!isPulled(pipe)) return { ...pipe, index: [...keys, ...pipe.index] };
    const conditions = keys.map((key): Condition => ({ ...key, comparator: 'equals', values: [], ignoreCase: false }));
    return { ...pipe, filter: { match: 'all', terms: [...(pipe.filter ? [pipe.filter] : []), ...conditions] } };
  };
  return { ...table, pipes: table.pipes.map(matching) };
}
