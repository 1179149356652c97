import { nodesOf, type CheckedExpression, type Scope, type ScopeAttribute } from '../../expression/index.js';
import { UserError } from '../../platform/user-error.js';
import { conditionsOf, type Condition } from '../filter/filter.js';
import { byId, isPulled, type Attribute, type IndexKey, type Pipe, type Problem, type Table } from '../model.js';
import { describeProblem } from '../problem.js';

/** The table stands for its Output Filter, and a pipe for its Cache Extraction Filter. */
export type ExpressionOwner =
  Attribute | Table | Pipe | IndexKey | Condition | 'inputMultiplier' | 'outputMultiplier' | 'retireWhen';

export type Expressions = ReadonlyMap<ExpressionOwner, CheckedExpression>;

export type Field = Pick<Problem, 'objectId' | 'property'>;

/** One of the expressions that a record computes in turn: its attributes, the Output Filter, and Retire When. */
export interface Step extends Field {
  readonly owner: ExpressionOwner;
  readonly text: string | null;
  /** The attribute, or a stand-in for a condition. */
  readonly result: ScopeAttribute;
}

export interface CheckedTable {
  readonly table: Table;
  readonly problems: readonly Problem[];
  readonly steps: readonly Step[];
  /** Complete where there are no problems. */
  readonly expressions: Expressions;
  /** A look-up's own expressions, as each call of `lookup` sees them. */
  readonly calls: ReadonlyMap<string, Expressions>;
  /** What each expression can name, with the variables that those before it have set. */
  readonly scopes: ReadonlyMap<ExpressionOwner, Scope>;
}

export function stepsOf(table: Table): Step[] {
  const condition = (owner: ExpressionOwner, property: 'outputFilter' | 'retireWhen', id: number): Step => ({
    owner,
    objectId: table.id,
    property,
    text: table[property],
    result: { id, name: property, type: 'trueFalse' },
  });
  return [
    ...table.attributes.map((each) => ({
      owner: each,
      objectId: each.id,
      property: 'expression',
      text: each.expression,
      result: each,
    })),
    condition(table, 'outputFilter', -1),
    condition('retireWhen', 'retireWhen', -2),
  ];
}

/** Only a preview plans a table that has problems. */
export function requireSound({ table, problems }: CheckedTable, objectId: number, property?: string): void {
  const problem = problems.find(
    (each) => each.objectId === objectId && (objectId !== table.id || each.property === property),
  );
  if (problem) throw new UserError(describeProblem(table, problem));
}

export function soundExpression(checked: CheckedTable, owner: ExpressionOwner, field: Field): CheckedExpression {
  requireSound(checked, field.objectId, field.property);
  const expression = checked.expressions.get(owner);
  if (!expression) throw new Error('The checker gave neither an expression nor a problem');
  return expression;
}

export function allExpressions({
  expressions,
  calls,
}: Pick<CheckedTable, 'expressions' | 'calls'>): CheckedExpression[] {
  return [expressions, ...calls.values()].flatMap((each) => [...each.values()]);
}

export function ownExpressions(pipe: Pipe, expressions: Expressions): CheckedExpression[] {
  return [...pipe.index, ...conditionsOf(pipe.filter), pipe].flatMap((owner) => expressions.get(owner) ?? []);
}

/** These, and those of every look-up that computing them may evaluate. */
export function withLookups(
  checked: Pick<CheckedTable, 'table' | 'expressions' | 'calls'>,
  expressions: readonly CheckedExpression[],
): CheckedExpression[] {
  const reached = new Set(expressions);
  for (const { events } of reached) {
    for (const event of events.filter((each) => 'pipeId' in each)) {
      const pipe = byId(checked.table.pipes, event.pipeId);
      const seen = event.site === undefined ? checked.expressions : checked.calls.get(event.site);
      if (seen && !isPulled(pipe)) for (const own of ownExpressions(pipe, seen)) reached.add(own);
    }
  }
  return [...reached];
}

export function nodesIn(expressions: readonly CheckedExpression[]): ReturnType<typeof nodesOf> {
  return expressions.flatMap(({ root }) => nodesOf(root));
}
