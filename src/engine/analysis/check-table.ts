import {
  checkExpression,
  listOf,
  type CheckedExpression,
  type CheckResult,
  type FlowEvent,
  type Scope,
  type Type,
  type Use,
  type VariableTypes,
} from '../../expression/index.js';
import { checkCollector, checkCollectorPipes } from '../collecting/check-collectors.js';
import { isCollector } from '../collecting/collector.js';
import { checkExporting } from '../exporting/check-exporters.js';
import { checkCondition, typeMismatch } from '../filter/check-condition.js';
import { conditionsOf, type Condition } from '../filter/filter.js';
import { operandType, operandUse } from '../filter/operand.js';
import {
  byId,
  enabledPipes,
  isComputed,
  isPulled,
  pullPipes,
  sourceAttributes,
  type Attribute,
  type IndexKey,
  type Model,
  type Pipe,
  type Problem,
  type Table,
} from '../model.js';
import { checkCarried } from './check-carried.js';
import { checkPeriodTies } from './check-period-ties.js';
import { prefixMismatch } from './check-pipes.js';
import { checkStructure } from './check-structure.js';
import { allExpressions, stepsOf, type CheckedTable, type ExpressionOwner, type Field } from './checked-table.js';
import { checkLookupVariables } from './lookup-variables.js';
import { cacheUse, inputMultiplierScope, recordScope, runScope } from './scope.js';

const checked = new WeakMap<Model, Map<Table, CheckedTable>>();

/** Everything wrong with a table, or else its expressions ready for the planner. Models are immutable, so it is kept. */
export function checkTable(model: Model, table: Table): CheckedTable {
  const known = checked.get(model) ?? new Map<Table, CheckedTable>();
  const result = known.get(table) ?? new TableChecker(model, table).check();
  checked.set(model, known.set(table, result));
  return result;
}

type Into = Map<ExpressionOwner, CheckedExpression>;

class TableChecker implements CheckedTable {
  readonly problems: Problem[] = [];
  readonly steps: CheckedTable['steps'];
  readonly expressions: Into = new Map();
  readonly calls = new Map<string, Into>();
  readonly scopes = new Map<ExpressionOwner, Scope>();
  private readonly events: FlowEvent[] = [];
  private variables: VariableTypes = {};
  private readonly lookups = new Map<Pipe, 'checking' | 'checked'>();

  constructor(
    private readonly model: Model,
    readonly table: Table,
  ) {
    this.steps = stepsOf(table);
  }

  check(): CheckedTable {
    const { model, table } = this;
    this.problems.push(...checkStructure(model, table));
    for (const { message, excerpt, ...field } of isCollector(table) ? checkCollector(model, table, checkTable) : [])
      this.report(field, message, excerpt);
    if (isComputed(table)) this.checkExpressions();
    for (const { message, excerpt, ...field } of checkExporting(model, this)) this.report(field, message, excerpt);
    if (!isComputed(table)) return this;
    const findings = [
      ...checkLookupVariables(this, this.events, this.variables),
      ...checkPeriodTies(model, this, (source) => checkTable(model, source)),
      ...checkCarried(this),
      ...checkCollectorPipes(model, this, checkTable),
    ];
    for (const { message, ...field } of findings) this.report(field, message);
    return this;
  }

  private checkExpressions(): void {
    const { model, table } = this;
    const input = { _inputMultiplier: this.multiplier('inputMultiplier', inputMultiplierScope(model, table)) };
    for (const pipe of pullPipes(table))
      this.checkPipe(pipe, { ...runScope(model), multipliers: input }, this.expressions);
    const first = recordScope(model, table, 0);
    const output = this.multiplier('outputMultiplier', {
      ...first,
      previous: undefined,
      multipliers: input,
      cache: cacheUse(table) === 'alone' ? 'alone' : undefined,
    });
    const shared = { ...first, multipliers: { ...input, _outputMultiplier: output }, cache: cacheUse(table) };
    const scopeAt = (position: number): Scope => ({
      ...shared,
      out: { earlier: table.attributes.slice(0, position), later: table.attributes.slice(position) },
      variables: this.variables,
    });
    this.steps.forEach(({ owner, text, result, objectId, property }, position) => {
      const use: Use = property === 'expression' ? { as: 'attribute', type: result } : { as: 'condition' };
      this.compileStep(owner, text, { objectId, property }, scopeAt(position), use);
    });
    const called = new Set(this.events.flatMap((event) => ('site' in event ? event.pipeId : [])));
    for (const pipe of enabledPipes(table)) {
      if (!called.has(pipe.id) || pipe.multiplier || pipe.id === table.supersedePipeId) {
        this.useLookup(pipe, scopeAt(table.attributes.length));
      }
    }
  }

  /** Gives the type of its elements, if the table has it. */
  private multiplier(property: 'inputMultiplier' | 'outputMultiplier', scope: Scope): Type | undefined {
    const text = this.table[property];
    this.compileStep(property, text, { objectId: this.table.id, property }, scope, { as: 'list' });
    if (property === 'inputMultiplier') this.variables = {};
    const expression = this.expressions.get(property);
    return text === null ? undefined : expression ? listOf(expression.root).type : 'any';
  }

  /** For an expression whose variables live on. */
  private compileStep(owner: ExpressionOwner, text: string | null, field: Field, scope: Scope, use: Use): void {
    this.scopes.set(owner, scope);
    if (text !== null) this.variables = this.compile(owner, text, field, scope, use, this.expressions).variables;
  }

  private compile(owner: ExpressionOwner, text: string, field: Field, scope: Scope, use: Use, into: Into): CheckResult {
    const result = checkExpression(text, scope, use);
    const { expression, errors } = result;
    this.scopes.set(owner, scope);
    for (const { message, span } of errors) this.report(field, message, { text, ...span });
    if (expression) into.set(owner, expression);
    for (const event of expression?.events ?? []) {
      if ('pipeId' in event) this.evaluate(event, { ...scope, variables: event.variables });
      // A pipe's own expressions may belong to a use in a branch, and the Input Multiplier belongs to no record.
      this.events.push((scope.isOfPipe ?? !scope.out) ? { ...event, isCertain: false } : event);
    }
    return result;
  }

  private evaluate({ pipeId, site }: { pipeId: number; site?: string }, scope: Scope): void {
    const pipe = byId(this.table.pipes, pipeId);
    if (site === undefined) return this.useLookup(pipe, scope);
    if (this.calls.has(site)) return;
    const into: Into = new Map();
    this.calls.set(site, into);
    this.checkPipe(pipe, scope, into);
  }

  /** A look-up is evaluated where it is first used, so its own expressions see what that place sees. */
  private useLookup(pipe: Pipe, scope: Scope): void {
    if (isPulled(pipe)) return;
    if (this.lookups.get(pipe) === 'checking') {
      this.report(
        { objectId: pipe.id, property: 'index' },
        `Look-up ${pipe.name} needs its own result to find its records.`,
      );
    }
    if (this.lookups.has(pipe)) return;
    this.lookups.set(pipe, 'checking');
    this.checkPipe(pipe, scope, this.expressions);
    this.lookups.set(pipe, 'checked');
  }

  private checkPipe(pipe: Pipe, place: Scope, into: Into): void {
    // The place may be another look-up's Cache Extraction Filter, whose candidate this one cannot see.
    const pipes = place.pipes.length > 0 ? (this.scopes.get('outputMultiplier')?.pipes ?? []) : [];
    const scope: Scope = { ...place, pipes, cache: undefined, isOfPipe: true };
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
          : this.compile(
              owner,
              owner.expression,
              field,
              scope,
              'comparator' in owner ? operandUse(owner) : { as: 'value' },
              into,
            ).expression;
      const message = attribute && judge(attribute, expression ?? undefined);
      if (message) this.report(field, message);
    };
    for (const key of pipe.index) {
      const mismatch = pipe.indexType === 'best' && key === pipe.index.at(-1) ? prefixMismatch : typeMismatch;
      review('index', key, (attribute, expression) => mismatch(attribute, expression?.type ?? 'null'));
    }
    for (const condition of conditionsOf(pipe.filter)) {
      review('filter', condition, (attribute, expression) =>
        checkCondition(condition, attribute, this.model.system.locale, expression && operandType(expression)),
      );
    }
    const tried = {
      ...scope,
      pipes: pipes.map((each) => (each.id === pipe.id ? { ...each, gives: 'candidate' as const } : each)),
    };
    this.scopes.set(pipe, tried);
    if (pipe.extractionFilter === null) return;
    this.compile(
      pipe,
      pipe.extractionFilter,
      { objectId: pipe.id, property: 'extractionFilter' },
      tried,
      { as: 'condition' },
      into,
    );
  }

  /** Several calls of `lookup` can meet the same mistake in a pipe. */
  private report(field: Field, message: string, excerpt?: Problem['excerpt']): void {
    const isKnown = this.problems.some(
      (known) =>
        known.objectId === field.objectId &&
        known.property === field.property &&
        known.message === message &&
        known.excerpt?.from === excerpt?.from,
    );
    if (!isKnown) this.problems.push({ tableId: this.table.id, ...field, message, ...(excerpt && { excerpt }) });
  }
}

/** Whether the same data could give other records in another run, so that the table is never up to date. */
export function isVolatile(checkedTable: CheckedTable): boolean {
  return allExpressions(checkedTable).some(({ volatile }) => volatile);
}
