import {
  emitExpression,
  emitFailure,
  placeBetween,
  readsRecord,
  RecordFold,
  Variables,
  type Bindings,
  type Carrying,
  type CheckedExpression,
  type InternalName,
  type Place,
} from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { UserError } from '../../../platform/user-error.js';
import { columnType } from '../../../platform/value-type.js';
import { enabledPipes, isPulled, type Pipe } from '../../model.js';
import { describeProblem } from '../../problem.js';
import { carriedIn, multipliesFirst, type Carried, type Span } from '../carried.js';
import {
  allExpressions,
  nodesIn,
  type CheckedTable,
  type ExpressionOwner,
  type Field,
  type Step,
} from '../checked-table.js';
import { keyAttributesInMemory } from '../scope.js';
import { unavailable, type Base } from './base.js';
import { carryingBindings } from './carrying-bindings.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { Lookups, type Host } from './lookups.js';
import { PipeReader, type PipeInput } from './pipe-reader.js';
import { namingIn, probedSql, type Probe } from './probe.js';
import { Pulled } from './pulled.js';
import { Rounds, roundsBase } from './rounds.js';
import { Routines } from './routines.js';
import { standAlone, type Setting } from './stand-alone.js';
import { tableBase } from './table-base.js';
import { Tallies, type Passing } from './tallies.js';

export interface PlanOptions extends Setting {
  readonly maxSetSize: number;
  /** The statement notes where it is as it goes. */
  readonly probing?: boolean;
  /** Only a few records are built, so a look-up reads only what they need. */
  readonly isSample?: boolean;
}

/** Adds a table's expressions to one statement, in the order in which a record computes them. */
export class Planner implements Host {
  readonly routines = new Routines();
  /** The fields that a probe's step numbers stand for. */
  readonly fields: Field[] = [];
  readonly names = new Names();
  readonly isSample: boolean;
  readonly layers: Layers;
  readonly tallies: Tallies;
  readonly lookups: Lookups;
  readonly pulled: Pulled;
  readonly base: Base;
  /** Whether each row of the base gives exactly one record. */
  readonly keepsEveryRow: boolean;
  private readonly values = new Map<Step, Sql>();
  private readonly variables: Variables;
  private readonly carried: Carried;
  private readonly carrying: Carrying;
  private folding: { readonly span: Span; readonly fold: RecordFold } | undefined;
  private element: Sql | undefined;

  /** `others` are any expressions that will be emitted besides the table's own. */
  constructor(
    readonly checked: CheckedTable,
    inputs: readonly PipeInput[],
    private readonly options: PlanOptions,
    others: readonly CheckedExpression[] = [],
  ) {
    const { table } = checked;
    const { names, routines } = this;
    const expressions = [...allExpressions(checked), ...others];
    this.isSample = options.isSample ?? false;
    this.variables = Variables.of(expressions);
    this.carried = carriedIn(checked);
    const draws = expressions.some(({ sequenceIds }) => sequenceIds.length > 0);
    const layers = (this.layers = new Layers(names, options.probing ? 'everything' : draws ? 'effects' : 'nothing'));
    this.carrying = carryingBindings(
      layers,
      routines,
      (id) => this.out(id),
      () => this.chain(),
    );
    this.keepsEveryRow =
      (table.outputFilter ?? table.outputMultiplier) === null &&
      keyAttributesInMemory(table).length === 0 &&
      !enabledPipes(table).some(({ multiplier }) => multiplier);
    const tallies = (this.tallies = new Tallies(
      routines,
      !options.rehearses,
      this.keepsEveryRow && !enabledPipes(table).some(({ mandatory }) => mandatory),
    ));
    this.lookups = new Lookups(this, inputs);
    const rounds =
      table.inputMultiplier === null
        ? null
        : new Rounds(
            this.alone(
              { objectId: table.id, property: 'inputMultiplier' },
              this.expressionOf('inputMultiplier', table.id, 'inputMultiplier'),
            ),
            routines,
          );
    const pipes = inputs
      .filter(({ pipe }) => isPulled(pipe))
      .map((input) => new PipeReader(input))
      .map((reader) => ({ reader, filter: this.pullFilter(reader, rounds) }));
    const pulled = (this.pulled = new Pulled(pipes, names, pipes.length > 0 ? rounds : null));
    this.base =
      rounds && pipes.length === 0
        ? roundsBase(rounds, names)
        : tableBase({ ...options, table, pulled, names, layers, tallies });
    if (this.base.order) layers.order = this.base.order;
  }

  /** Adds the records that Multiplier look-ups and the Output Multiplier make. It comes before any step. */
  multiply(): void {
    const { checked } = this;
    for (const pipe of enabledPipes(checked.table)) {
      if (!isPulled(pipe) && pipe.multiplier && multipliesFirst(checked, pipe)) this.lookups.use(pipe.id);
    }
    if (checked.table.outputMultiplier === null) return;
    const field = { objectId: checked.table.id, property: 'outputMultiplier' };
    this.element = this.layers.unnest(
      this.emit(this.expressionOf('outputMultiplier', field.objectId, field.property), field),
    );
  }

  /** The step's value. Its expression is emitted when it is first asked for. */
  step(owner: ExpressionOwner): Sql {
    const step = this.checked.steps.find((each) => each.owner === owner) ?? unavailable();
    const span = this.folding ? undefined : this.carried.spans.find(({ steps }) => steps.includes(step));
    if (span && !this.values.has(step)) this.fold(span);
    const value = this.values.get(step) ?? this.compute(step);
    this.values.set(step, value);
    return value;
  }

  /** An attribute stays inline until a later expression uses it. */
  out(attributeId: number): Sql {
    const step = this.checked.steps.find(({ result }) => result.id === attributeId) ?? unavailable();
    const name = this.layers.define(this.step(step.owner));
    this.values.set(step, name);
    return name;
  }

  emit(expression: CheckedExpression, field: Field): Sql {
    const bindings = this.bindings(field, this.probe(field, sql`_source`));
    return this.probed(field, emitExpression(expression, bindings, this.variables));
  }

  /** Fails the run, before anything is computed, unless the relation has a row. */
  expect(pipe: Pipe, relation: () => Sql): void {
    const refusal = emitFailure(sql`'Data Expected is ticked, but the pipe gave no records'`, sql`text`);
    const failure = this.probed({ objectId: pipe.id, property: 'dataExpected' }, refusal, sql`0`);
    this.routines.first(() => sql`select ${failure} where not exists (select from ${relation()})`);
  }

  placeFor(pipe: Pipe, property: string): Place {
    if (this.folding?.span.lookups.has(pipe)) return this.folding.fold.place;
    const field = { objectId: pipe.id, property };
    return placeBetween(this.bindings(field, this.probe(field, sql`_source`)), this.variables);
  }

  constant(pipe: Pipe, expression: CheckedExpression): Sql {
    return this.alone({ objectId: pipe.id, property: 'filter' }, expression);
  }

  probed(field: Field, value: Sql, source = sql`_source`): Sql {
    return this.probe(field, source)?.(value) ?? value;
  }

  passing(): Passing {
    return this.keepsEveryRow ? 'output' : this.layers.hasBaseRows ? (this.base.rows ?? null) : null;
  }

  /** Only a preview plans a table that has problems. */
  requireSound(objectId: number, property?: string): void {
    const { table, problems } = this.checked;
    const problem = problems.find(
      (each) => each.objectId === objectId && (objectId !== table.id || each.property === property),
    );
    if (problem) throw new UserError(describeProblem(table, problem));
  }

  private compute(step: Step): Sql {
    if (step.text !== null)
      return this.emit(
        this.carried.runningSums.get(step) ?? this.expressionOf(step.owner, step.objectId, step.property),
        step,
      );
    return step.property === 'expression'
      ? sql`null::${columnType(step.result)}`
      : sql`${step.property === 'outputFilter'}`;
  }

  private fold(span: Span): void {
    const [first = unavailable()] = span.steps;
    const partition = span.awaited.size > 0 ? this.chain() : [];
    let field: Field = first;
    const bindings: Bindings = {
      ...this.bindings(first, undefined),
      internal: (name) => this.internal(name, field),
    };
    const fold = new RecordFold(bindings, this.variables, [...span.awaited]);
    this.folding = { span, fold };
    for (const step of span.steps) {
      field = step;
      if (span.inside.has(step)) {
        if (this.options.probing) fold.perform(sql`_source`, (source) => this.probed(step, sql`1`, source));
        fold.add(this.expressionOf(step.owner, step.objectId, step.property), step.result);
      } else if (span.awaited.has(step.result)) fold.bring(step.result, this.out(step.result.id));
      else this.step(step.owner);
    }
    const resultOf = fold.close(partition);
    this.folding = undefined;
    this.lookups.leaveFold();
    for (const step of span.inside)
      this.values.set(step, sql`(${resultOf(step.result.id) ?? unavailable()})::${columnType(step.result)}`);
  }

  /** The columns in which a record agrees with its previous one. */
  private chain(): readonly Sql[] {
    const byKey = nodesIn(allExpressions(this.checked)).some(
      (node) => node.kind === 'previous' && node.of === '_cacheRecord',
    );
    return byKey ? keyAttributesInMemory(this.checked.table).map(({ id }) => this.out(id)) : this.base.partition;
  }

  private bindings(field: Field, probe: Probe | undefined): Bindings {
    const { base, layers } = this;
    return {
      value: (sources) => base.value(sources),
      list: (sources) => base.list(sources),
      recordCount: (pipeId) => base.recordCount(pipeId),
      key: (position) => base.key(position),
      setCount: () => base.setCount(),
      lookup: (pipeId, site, place, isCall) => this.lookups.use(pipeId, site, place, isCall),
      carrying: this.carrying,
      out: (attributeId) => this.out(attributeId),
      internal: (name) => this.internal(name, field),
      ...namingIn(layers, probe),
      routine: (definition) => this.routines.add(definition),
      rehearses: this.options.rehearses,
    };
  }

  private expressionOf(owner: ExpressionOwner, objectId: number, property?: string): CheckedExpression {
    this.requireSound(objectId, property);
    return this.checked.expressions.get(owner) ?? unavailable();
  }

  private probe({ objectId, property }: Field, source: Sql): Probe | undefined {
    if (!this.options.probing) return undefined;
    const known = this.fields.findIndex((each) => each.objectId === objectId && each.property === property);
    const number = known >= 0 ? known : this.fields.push({ objectId, property }) - 1;
    return (value) => probedSql(value, source, number);
  }

  private internal(name: InternalName, { objectId }: Field): Sql {
    if (name === '_outputMultiplier') return this.element ?? unavailable();
    if (name !== '_fieldName') return this.options.user[name] ?? this.base.internal(name);
    return sql`${this.checked.table.attributes.find(({ id }) => id === objectId)?.name ?? null}::text`;
  }

  private alone(field: Field, expression: CheckedExpression): Sql {
    const user = { ...this.options.user, _inputMultiplier: sql`_element` };
    return standAlone(expression, { ...this.options, user }, this.routines, this.probe(field, sql`0`));
  }

  private pullFilter(reader: PipeReader, rounds: Rounds | null): Sql {
    return reader.filter((condition) => {
      const expression = this.expressionOf(condition, reader.pipe.id);
      const value = this.constant(reader.pipe, expression);
      return { sql: rounds && readsRecord(expression) ? rounds.operand(value) : value, type: expression.type };
    });
  }
}
