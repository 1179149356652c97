import {
  emitExpression,
  readsRecord,
  Variables,
  type CheckedExpression,
  type InternalName,
  type TypedSql,
} from '../../../expression/index.js';
import { sql, type Sql } from '../../../platform/sql.js';
import { UserError } from '../../../platform/user-error.js';
import { columnType } from '../../../platform/value-type.js';
import { conditionsOf, type Condition } from '../../filter/filter.js';
import { byId, type Attribute, type IndexKey, type Pipe, type Problem, type TableType } from '../../model.js';
import { describeProblem } from '../../problem.js';
import type { CheckedTable, ExpressionOwner } from '../check-table.js';
import { unavailable, type Base } from './base.js';
import { calculateBase } from './calculate.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { joinLookup, type Lookup } from './lookup.js';
import { mergeBase } from './merge.js';
import { PipeReader, type PipeInput } from './pipe-reader.js';
import { probedSql } from './probe.js';
import { Pulled } from './pulled.js';
import { Routines } from './routines.js';
import { standAlone, type Setting } from './stand-alone.js';

const BASES: Record<TableType, (pulled: Pulled, names: Names) => Base> = {
  calculate: calculateBase,
  merge: mergeBase,
  aggregate: mergeBase,
  calculateBySet: mergeBase,
  cartesian: calculateBase,
};

export type Step = Pick<Problem, 'objectId' | 'property'>;

export interface PlanOptions extends Setting {
  /** The statement notes where it is as it goes. */
  readonly probing?: boolean;
  /** Only a few records are built, so a look-up reads only what they need. */
  readonly isSample?: boolean;
}

/** Adds a table's expressions to one statement, in the order in which a record computes them. */
export class Planner {
  readonly routines = new Routines();
  /** The fields that a probe's step numbers stand for. */
  readonly steps: Step[] = [];
  readonly layers: Layers;
  readonly pulled: Pulled;
  readonly base: Base;
  private readonly names = new Names();
  private readonly lookups = new Map<number, Lookup>();
  private readonly values = new Map<Attribute, Sql>();
  private readonly variables: Variables;

  /** `others` are any expressions that will be emitted besides the table's own. */
  constructor(
    private readonly checked: CheckedTable,
    private readonly inputs: readonly PipeInput[],
    private readonly options: PlanOptions,
    others: readonly CheckedExpression[] = [],
  ) {
    const expressions = [...checked.expressions.values(), ...others];
    this.variables = Variables.of(expressions);
    this.layers = new Layers(
      this.names,
      expressions.some(({ sequenceIds }) => sequenceIds.length > 0),
    );
    const pulls = inputs.filter(({ pipe }) => pipe.type === 'pull').map((input) => new PipeReader(input));
    const pipes = pulls.map((reader) => ({
      reader,
      filter: reader.filter((condition) => this.constant(reader.pipe, condition)),
    }));
    this.pulled = new Pulled(pipes, this.names);
    this.base = BASES[checked.table.type](this.pulled, this.names);
  }

  /** The attribute's value. Its expression is emitted when it is first asked for. */
  attribute(attribute: Attribute): Sql {
    const step = { objectId: attribute.id, property: 'expression' };
    const value =
      this.values.get(attribute) ??
      (attribute.expression === null
        ? sql`null::${columnType(attribute)}`
        : this.emit(this.expressionOf(attribute, attribute.id), step));
    this.values.set(attribute, value);
    return value;
  }

  outputFilter(): Sql {
    const { table } = this.checked;
    if (table.outputFilter === null) return sql`true`;
    return this.emit(this.expressionOf(table, table.id), { objectId: table.id, property: 'outputFilter' });
  }

  emit(expression: CheckedExpression, step: Step, variables = this.variables): Sql {
    const probe = this.probe(step, sql`_source`);
    const { base, layers } = this;
    return probe(
      emitExpression(
        expression,
        {
          value: (sources) => base.value(sources),
          key: (position) => base.key(position),
          setCount: () => base.setCount(),
          recordCount: (pipeId) => this.lookup(pipeId)?.recordCount() ?? base.recordCount(pipeId),
          list: (sources) => {
            const { pipeId, attributeId } = sources[0] ?? unavailable();
            return this.lookup(pipeId)?.list(attributeId) ?? base.list(sources);
          },
          out: (attributeId) => this.out(attributeId),
          internal: (name) => this.internal(name, step),
          define: (value) => layers.define(probe(value)),
          perform: (value) => layers.perform(probe(value)),
          routine: (definition) => this.routines.add(definition),
          rehearses: this.options.rehearses,
        },
        variables,
      ),
    );
  }

  private expressionOf(owner: ExpressionOwner, objectId: number): CheckedExpression {
    this.requireSound(objectId);
    return this.checked.expressions.get(owner) ?? unavailable();
  }

  /** Only a preview plans a table that has problems. */
  private requireSound(objectId: number): void {
    const { table, problems } = this.checked;
    const problem = problems.find((each) => each.objectId === objectId && each.property !== 'attributes');
    if (problem) throw new UserError(describeProblem(table, problem));
  }

  private probe(step: Step, source: Sql): (value: Sql) => Sql {
    const number = this.steps.push(step) - 1;
    return (value) => (this.options.probing ? probedSql(value, source, number) : value);
  }

  private internal(name: InternalName, { objectId }: Step): Sql {
    if (name === '_pipeName')
      return this.pulled.add(this.pulled.pipes.map(({ reader }) => sql`${reader.pipe.name}::text`));
    if (name !== '_fieldName') return this.options.user[name] ?? unavailable();
    return sql`${this.checked.table.attributes.find(({ id }) => id === objectId)?.name ?? null}::text`;
  }

  /** An attribute stays inline until a later expression uses it. */
  private out(attributeId: number): Sql {
    const attribute = byId(this.checked.table.attributes, attributeId);
    const name = this.layers.define(this.attribute(attribute));
    this.values.set(attribute, name);
    return name;
  }

  private constant(pipe: Pipe, condition: Condition): TypedSql {
    const expression = this.expressionOf(condition, pipe.id);
    const probe = this.probe({ objectId: pipe.id, property: 'filter' }, sql`0`);
    return { sql: standAlone(expression, this.options, this.routines, probe), type: expression.type };
  }

  /** Null for a pull pipe. A look-up joins the statement where it is first used. */
  private lookup(pipeId: number): Lookup | null {
    const input = this.inputs.find(({ pipe }) => pipe.id === pipeId) ?? unavailable();
    if (input.pipe.type !== 'lookup' || this.lookups.has(pipeId)) return this.lookups.get(pipeId) ?? null;
    this.requireSound(pipeId);
    const isPerRecord = (owner: Condition): boolean =>
      owner.expression !== null && readsRecord(this.expressionOf(owner, pipeId));
    const evaluate = (owner: IndexKey | Condition): TypedSql => {
      if ('comparator' in owner && !isPerRecord(owner)) return this.constant(input.pipe, owner);
      const expression = this.expressionOf(owner, pipeId);
      const step = { objectId: pipeId, property: 'comparator' in owner ? 'filter' : 'index' };
      return { sql: this.layers.define(this.emit(expression, step, this.variables.lent())), type: expression.type };
    };
    const filtersPerRecord = conditionsOf(input.pipe.filter).some(isPerRecord);
    const { isSample = false } = this.options;
    const lookup = joinLookup(
      { reader: new PipeReader(input), evaluate, filtersPerRecord, isSample },
      this.layers,
      this.names,
    );
    this.lookups.set(pipeId, lookup);
    return lookup;
  }
}
