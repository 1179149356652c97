import {
  checkExpression,
  type CheckedExpression,
  type CheckResult,
  type FlowEvent,
  type Use,
  type VariableTypes,
} from '../../expression/index.js';
import type { Scope } from '../../expression/scope.js';
import { checkCondition, typeMismatch } from '../filter/check-condition.js';
import { conditionsOf, type Condition } from '../filter/filter.js';
import {
  byId,
  isComputed,
  pullPipes,
  sourceAttributes,
  type Attribute,
  type IndexKey,
  type Model,
  type Pipe,
  type Problem,
  type Table,
} from '../model.js';
import { checkStructure } from './check-structure.js';
import { variableChangedBetweenUses } from './lookup-variables.js';
import { modelScope, recordScope } from './scope.js';

/** What an expression belongs to. The table stands for its Output Filter. */
export type ExpressionOwner = Attribute | Table | IndexKey | Condition;

export interface CheckedTable {
  readonly table: Table;
  readonly problems: readonly Problem[];
  /** Complete where there are no problems. */
  readonly expressions: ReadonlyMap<ExpressionOwner, CheckedExpression>;
  /** What each expression can name, with the variables that those before it have set. */
  readonly scopes: ReadonlyMap<ExpressionOwner, Scope>;
}

const checked = new WeakMap<Model, Map<Table, CheckedTable>>();

/** Everything wrong with a table, or else its expressions ready for the planner. Models are immutable, so it is kept. */
export function checkTable(model: Model, table: Table): CheckedTable {
  const known = checked.get(model) ?? new Map<Table, CheckedTable>();
  const result = known.get(table) ?? new TableChecker(model, table).check();
  checked.set(model, known.set(table, result));
  return result;
}

type Field = Pick<Problem, 'objectId' | 'property'>;

class TableChecker {
  private readonly problems: Problem[] = [];
  private readonly expressions = new Map<ExpressionOwner, CheckedExpression>();
  private readonly scopes = new Map<ExpressionOwner, Scope>();
  private readonly events: FlowEvent[] = [];
  private variables: VariableTypes = {};
  private readonly lookups = new Map<Pipe, 'checking' | 'checked'>();

  constructor(
    private readonly model: Model,
    private readonly table: Table,
  ) {}

  check(): CheckedTable {
    const { model, table } = this;
    this.problems.push(...checkStructure(model, table));
    if (isComputed(table)) this.checkExpressions();
    return { table, problems: this.problems, expressions: this.expressions, scopes: this.scopes };
  }

  private checkExpressions(): void {
    const { model, table } = this;
    const scopeAt = (position: number): Scope => ({
      ...recordScope(model, table, position),
      variables: this.variables,
    });
    for (const pipe of pullPipes(table)) this.checkPipe(pipe, modelScope(model));
    table.attributes.forEach((attribute, position) => {
      const field = { objectId: attribute.id, property: 'expression' };
      this.compileStep(attribute, attribute.expression, field, scopeAt(position), { as: 'attribute', type: attribute });
    });
    const whole = scopeAt(table.attributes.length);
    this.compileStep(table, table.outputFilter, { objectId: table.id, property: 'outputFilter' }, whole, {
      as: 'condition',
    });
    for (const pipe of table.pipes) this.useLookup(pipe, whole);
    for (const pipe of this.lookups.keys()) this.checkSteady(pipe);
  }

  /** For an attribute or the Output Filter, whose variables live on. */
  private compileStep(owner: ExpressionOwner, text: string | null, field: Field, scope: Scope, use: Use): void {
    this.scopes.set(owner, scope);
    if (text !== null) this.variables = this.compile(owner, text, field, scope, use).variables;
  }

  private checkSteady(pipe: Pipe): void {
    const reached = new Set([pipe]);
    const own: CheckedExpression[] = [];
    for (const { index, filter } of reached) {
      const expressions = [...index, ...conditionsOf(filter)].flatMap((owner) => this.expressions.get(owner) ?? []);
      own.push(...expressions);
      for (const id of expressions.flatMap(({ pipeIds }) => pipeIds)) reached.add(byId(this.table.pipes, id));
    }
    const key = variableChangedBetweenUses(pipe.id, own, this.events);
    if (key === undefined) return;
    const changes = `${key.startsWith('$') ? this.variables[key]?.name : 'a sequence'}, which changes between its uses`;
    const message = `Look-up ${pipe.name} finds its records once for each record, but it reads ${changes}. Add a look-up for each use.`;
    this.report({ objectId: pipe.id, property: 'index' }, message);
  }

  private compile(owner: ExpressionOwner, text: string, field: Field, scope: Scope, use: Use): CheckResult {
    const result = checkExpression(text, scope, use);
    const { expression, errors } = result;
    this.scopes.set(owner, scope);
    for (const { message, span } of errors) this.report(field, message, { text, ...span });
    if (expression) this.expressions.set(owner, expression);
    for (const event of expression?.events ?? []) {
      if ('pipeId' in event)
        this.useLookup(byId(this.table.pipes, event.pipeId), { ...scope, variables: event.variables });
      this.events.push(event);
    }
    return result;
  }

  /** A look-up is evaluated where it is first used, so its own expressions see what that place sees. */
  private useLookup(pipe: Pipe, scope: Scope): void {
    if (pipe.type !== 'lookup') return;
    if (this.lookups.get(pipe) === 'checking') {
      this.report(
        { objectId: pipe.id, property: 'index' },
        `Look-up ${pipe.name} needs its own result to find its records.`,
      );
    }
    if (this.lookups.has(pipe)) return;
    this.lookups.set(pipe, 'checking');
    this.checkPipe(pipe, scope);
    this.lookups.set(pipe, 'checked');
  }

  private checkPipe(pipe: Pipe, scope: Scope): void {
    const attributes = sourceAttributes(this.model, pipe);
    const review = (
      property: string,
      owner: IndexKey | Condition,
      judge: (attribute: Attribute, expression?: CheckedExpression) => string | null,
    ): void => {
      const field = { objectId: pipe.id, property };
      const attribute = attributes.find(({ id }) => id === owner.attributeId);
      const expression =
        owner.expression === null
          ? undefined
          : this.compile(owner, owner.expression, field, scope, { as: 'value' }).expression;
      const message = attribute && judge(attribute, expression ?? undefined);
      if (message) this.report(field, message);
    };
    for (const key of pipe.index)
      review('index', key, (attribute, expression) => typeMismatch(attribute, expression?.type ?? 'null'));
    for (const condition of conditionsOf(pipe.filter)) {
      review('filter', condition, (attribute, expression) => checkCondition(condition, attribute, expression?.type));
    }
  }

  private report(field: Field, message: string, excerpt?: Problem['excerpt']): void {
    this.problems.push({ tableId: this.table.id, ...field, message, ...(excerpt && { excerpt }) });
  }
}

/** Whether the same data could give other records in another run, so that the table is never up to date. */
export function isVolatile({ expressions }: CheckedTable): boolean {
  return [...expressions.values()].some(({ volatile }) => volatile);
}
