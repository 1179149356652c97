import { checkExpression, type CheckedExpression, type Use } from '../../expression/index.js';
import type { Scope } from '../../expression/scope.js';
import { checkCondition, typeMismatch } from '../filter/check-condition.js';
import { conditionsOf, type Condition } from '../filter/filter.js';
import {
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
import { NO_RECORD_SCOPE, recordScope } from './scope.js';

/** What an expression belongs to. The table stands for its Output Filter. */
export type ExpressionOwner = Attribute | Table | IndexKey | Condition;

export interface CheckedTable {
  readonly table: Table;
  readonly problems: readonly Problem[];
  /** Complete where there are no problems. */
  readonly expressions: ReadonlyMap<ExpressionOwner, CheckedExpression>;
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
  private readonly lookups = new Map<Pipe, 'checking' | 'checked'>();

  constructor(
    private readonly model: Model,
    private readonly table: Table,
  ) {}

  check(): CheckedTable {
    const { model, table } = this;
    this.problems.push(...checkStructure(model, table));
    if (isComputed(table)) this.checkExpressions();
    return { table, problems: this.problems, expressions: this.expressions };
  }

  private checkExpressions(): void {
    const { model, table } = this;
    for (const pipe of pullPipes(table)) this.checkPipe(pipe, NO_RECORD_SCOPE);
    table.attributes.forEach((attribute, position) => {
      if (attribute.expression === null) return;
      const field = { objectId: attribute.id, property: 'expression' };
      this.compile(attribute, attribute.expression, field, recordScope(model, table, position), {
        as: 'attribute',
        type: attribute,
      });
    });
    const whole = recordScope(model, table, table.attributes.length);
    if (table.outputFilter !== null) {
      this.compile(table, table.outputFilter, { objectId: table.id, property: 'outputFilter' }, whole, {
        as: 'condition',
      });
    }
    for (const pipe of table.pipes) this.useLookup(pipe, whole);
  }

  private compile(
    owner: ExpressionOwner,
    text: string,
    field: Field,
    scope: Scope,
    use: Use,
  ): CheckedExpression | undefined {
    const { expression, errors } = checkExpression(text, scope, use);
    for (const { message, span } of errors) this.report(field, message, { text, ...span });
    if (!expression) return undefined;
    this.expressions.set(owner, expression);
    for (const pipe of this.table.pipes) if (expression.pipeIds.includes(pipe.id)) this.useLookup(pipe, scope);
    return expression;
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
        owner.expression === null ? undefined : this.compile(owner, owner.expression, field, scope, { as: 'value' });
      const message = attribute && judge(attribute, expression);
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
