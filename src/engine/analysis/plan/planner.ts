import {
  emitExpression,
  placeBetween,
  readsRecord,
  Variables,
  type Bindings,
  type Carrying,
  type CheckedExpression,
  type InternalName,
  type Place,
} from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { operandOf } from '../../filter/operand.js';
import { enabledPipes, isPulled, type Pipe } from '../../model.js';
import type { Pin } from '../../storage/pin.js';
import { multipliesFirst } from '../carried.js';
import { hasTolerance } from '../check-pipes.js';
import {
  allExpressions,
  soundExpression,
  type CheckedTable,
  type ExpressionOwner,
  type Field,
} from '../checked-table.js';
import { keyAttributesInMemory } from '../scope.js';
import { unavailable, type Base } from './base.js';
import { carryingBindings } from './carrying-bindings.js';
import { Names } from './columns.js';
import { inputMultiplierSql } from './input-multiplier.js';
import { Layers } from './layers.js';
import { Lookups, onNoMatch, type Host } from './lookups.js';
import type { Part } from './part.js';
import { PipeReader, type PipeInput } from './pipe-reader.js';
import { namingIn, Probes, type Probe } from './probe.js';
import { Pulled } from './pulled.js';
import { Rounds, roundsBase } from './rounds.js';
import { Routines } from './routines.js';
import { standAlone, type Setting } from './stand-alone.js';
import { Steps, type StepHost } from './steps.js';
import { tableBase } from './table-base.js';
import { Tallies, type Passing } from './tallies.js';

export interface PlanOptions extends Setting {
  readonly maxSetSize: number;
  /** The statement notes where it is as it goes. */
  readonly probing?: boolean;
  /** Only a few records are built, so a look-up reads only what they need. */
  readonly isSample?: boolean;
  /** The share of the input that the statement computes, where several connections write one recordset. */
  readonly part?: Part;
  /** The recordset whose UIDs its own table takes over. Joining them in afterwards would write every record twice. */
  readonly predecessor?: Pin;
}

/** Holds the parts of one table's statement, and binds its expressions' names to them. */
export class Planner implements Host, StepHost {
  readonly routines = new Routines();
  readonly names = new Names();
  readonly isSample: boolean;
  readonly probes: Probes;
  readonly variables: Variables;
  readonly layers: Layers;
  readonly tallies: Tallies;
  readonly lookups: Lookups;
  readonly steps: Steps;
  readonly pulled: Pulled;
  readonly base: Base;
  /** Whether each row of the base gives exactly one record. */
  readonly keepsEveryRow: boolean;
  private readonly carrying: Carrying;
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
    this.probes = new Probes(options.probing ?? false);
    this.variables = Variables.of(expressions);
    this.steps = new Steps(this);
    const draws = expressions.some(({ sequenceIds }) => sequenceIds.length > 0);
    const layers = (this.layers = new Layers(names, options.probing ? 'everything' : draws ? 'effects' : 'nothing'));
    this.carrying = carryingBindings(layers, routines, this.steps);
    this.keepsEveryRow =
      (table.outputFilter ?? table.outputMultiplier) === null &&
      keyAttributesInMemory(table).length === 0 &&
      !enabledPipes(table).some(({ multiplier }) => multiplier);
    const dropsKeys = enabledPipes(table).some(
      ({ mandatory, strategy }) => mandatory || (strategy === 'directed' && hasTolerance(table)),
    );
    const tallies = (this.tallies = new Tallies(routines, !options.rehearses, this.keepsEveryRow && !dropsKeys));
    this.lookups = new Lookups(this, inputs);
    const rounds =
      table.inputMultiplier === null ? null : new Rounds(inputMultiplierSql(this, inputs, options), routines);
    const pipes = inputs
      .filter(({ pipe }) => isPulled(pipe))
      .map((input) => new PipeReader(input))
      .map((reader) => ({ reader, filter: this.pullFilter(reader, rounds) }));
    const pulled = (this.pulled = new Pulled(pipes, names, pipes.length > 0 ? rounds : null, table, options.part));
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
    this.element = this.layers.unnest(this.emit(soundExpression(checked, 'outputMultiplier', field), field));
  }

  /**
   * Emits all of a record's steps. Their order matters, since a look-up is evaluated where it is first used. It gives the
   * test for the last record of each In Memory Key.
   */
  computeRecord(beforeStep?: (owner: ExpressionOwner) => void): Sql {
    const { checked, lookups, steps } = this;
    this.multiply();
    for (const { owner } of checked.steps) {
      beforeStep?.(owner);
      steps.value(owner);
    }
    const listed = checked.expressions.get('inputMultiplier')?.pipeIds ?? [];
    for (const pipe of enabledPipes(checked.table).filter(({ id }) => !listed.includes(id))) {
      if (!isPulled(pipe) && !lookups.hasUsed(pipe) && this.mattersUnread(pipe)) lookups.use(pipe.id);
    }
    const keys = keyAttributesInMemory(checked.table).map(({ id }) => steps.out(id));
    return keys.length > 0 ? this.layers.window(sql`lead(false, 1, true)`, keys) : sql`true`;
  }

  emit(expression: CheckedExpression, field: Field): Sql {
    const bindings = this.bindings(field, this.probes.of(field));
    return this.probes.around(field, emitExpression(expression, bindings, this.variables));
  }

  placeFor(pipe: Pipe, property: string): Place {
    const field = { objectId: pipe.id, property };
    return this.steps.placeInFold(pipe) ?? placeBetween(this.bindings(field, this.probes.of(field)), this.variables);
  }

  constant(pipe: Pipe, expression: CheckedExpression): Sql {
    const user = { ...this.options.user, _inputMultiplier: sql`_element` };
    const probe = this.probes.of({ objectId: pipe.id, property: 'filter' }, sql`0`);
    return standAlone(expression, { ...this.options, user }, this.routines, probe);
  }

  passing(): Passing {
    return this.keepsEveryRow ? 'output' : this.layers.hasBaseRows ? (this.base.rows ?? null) : null;
  }

  bindings(field: Field, probe?: Probe): Bindings {
    const { base, layers } = this;
    return {
      value: (sources) => base.value(sources),
      list: (sources) => base.list(sources),
      recordCount: (pipeId) => base.recordCount(pipeId),
      key: (position) => base.key(position),
      setCount: () => base.setCount(),
      lookup: (pipeId, site, place, isCall) => this.lookups.use(pipeId, site, place, isCall),
      carrying: this.carrying,
      out: (attributeId) => this.steps.out(attributeId),
      internal: (name) => this.internal(name, field),
      ...namingIn(layers, probe),
      routine: (definition) => this.routines.add(definition),
      rehearses: this.options.rehearses,
    };
  }

  /** A look-up that no expression reads may add records, or be there to find those that match nothing. */
  protected mattersUnread(pipe: Pipe): boolean {
    return pipe.multiplier || onNoMatch(this.checked.table, pipe) !== 'allow';
  }

  private internal(name: InternalName, { objectId }: Field): Sql {
    if (name === '_outputMultiplier') return this.element ?? unavailable();
    if (name !== '_fieldName') return this.options.user[name] ?? this.base.internal(name);
    return sql`${this.checked.table.attributes.find(({ id }) => id === objectId)?.name ?? null}::text`;
  }

  private pullFilter(reader: PipeReader, rounds: Rounds | null): Sql {
    return reader.filter((condition) => {
      const expression = soundExpression(this.checked, condition, { objectId: reader.pipe.id, property: 'filter' });
      const value = this.constant(reader.pipe, expression);
      return operandOf(expression, rounds && readsRecord(expression) ? rounds.operand(value) : value);
    });
  }
}
