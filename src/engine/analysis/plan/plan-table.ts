import type { Bindings } from '../../../expression/bindings.js';
import { checkExpression, emitExpression, type CheckedExpression, type TypedSql } from '../../../expression/index.js';
import { join, sql, type Sql } from '../../../platform/sql.js';
import { columnType } from '../../../platform/value-type.js';
import { conditionsOf, type Condition } from '../../filter/filter.js';
import { byId, type IndexKey, type Pipe, type Problem, type TableType } from '../../model.js';
import { column } from '../../storage/physical.js';
import type { CheckedTable, ExpressionOwner } from '../check-table.js';
import { NO_RECORD_SCOPE } from '../scope.js';
import { unavailable, type Base } from './base.js';
import { calculateBase } from './calculate.js';
import { Names } from './columns.js';
import { Layers } from './layers.js';
import { joinLookup, type Lookup } from './lookup.js';
import { mergeBase } from './merge.js';
import { PipeReader, type PipeInput } from './pipe-reader.js';
import { probedSql } from './probe.js';
import { Pulled } from './pulled.js';

const BASES: Record<TableType, (pulled: Pulled, names: Names) => Base> = {
  calculate: calculateBase,
  merge: mergeBase,
  aggregate: mergeBase,
};

type Step = Pick<Problem, 'objectId' | 'property'>;

export interface Plan extends Pick<Base, 'hasSource' | 'lastPosition'> {
  /** Gives `_position`, `_source` if it has one, and a column for each attribute. */
  readonly statement: Sql;
  /** The fields that a probe's step numbers stand for. */
  readonly steps: readonly Step[];
}

/** One statement that computes the whole recordset. With `probing`, it also notes where it is as it goes. */
export function planTable(checked: CheckedTable, inputs: readonly PipeInput[], probing = false): Plan {
  return new Planner(checked, inputs, probing).plan();
}

/** For an expression that belongs to no record, and so can name nothing. */
const NO_RECORD: Omit<Bindings, 'define'> = {
  value: unavailable,
  list: unavailable,
  recordCount: unavailable,
  out: unavailable,
  key: unavailable,
  setCount: unavailable,
};

class Planner {
  private readonly names = new Names();
  private readonly layers = new Layers(this.names);
  private readonly lookups = new Map<number, Lookup>();
  private readonly values = new Map<number, Sql>();
  private readonly steps: Step[] = [];
  private readonly base: Base;

  constructor(
    private readonly checked: CheckedTable,
    private readonly inputs: readonly PipeInput[],
    private readonly probing: boolean,
  ) {
    const pulls = inputs.filter(({ pipe }) => pipe.type === 'pull').map((input) => new PipeReader(input));
    const pipes = pulls.map((reader) => ({
      reader,
      filter: reader.filter((condition) => this.constant(reader.pipe, condition)),
    }));
    this.base = BASES[checked.table.type](new Pulled(pipes, this.names), this.names);
  }

  plan(): Plan {
    const { table } = this.checked;
    for (const attribute of table.attributes) {
      const step = { objectId: attribute.id, property: 'expression' };
      this.values.set(attribute.id, attribute.expression === null ? sql`null` : this.emit(attribute, step));
    }
    const keep =
      table.outputFilter === null ? sql`true` : this.emit(table, { objectId: table.id, property: 'outputFilter' });
    const stored = table.attributes.map(
      (each) => sql`(${this.values.get(each.id) ?? null})::${columnType(each)} as ${column(each.id)}`,
    );
    const { base, steps } = this;
    const selected = [sql`_position`, ...(base.hasSource ? [sql`_source`] : []), ...stored];
    const statement = this.layers.write(
      () => base.relation(),
      (below) => sql`select ${join(selected, sql`,\n  `)}\nfrom ${below} where ${keep}`,
    );
    return { statement, steps, hasSource: base.hasSource, lastPosition: (records) => base.lastPosition(records) };
  }

  private expressionOf(owner: ExpressionOwner): CheckedExpression {
    return this.checked.expressions.get(owner) ?? unavailable();
  }

  private probe(step: Step, source: Sql): (value: Sql) => Sql {
    const number = this.steps.push(step) - 1;
    return (value) => (this.probing ? probedSql(value, source, number) : value);
  }

  private emit(owner: ExpressionOwner, step: Step): Sql {
    const probe = this.probe(step, sql`_source`);
    const { base } = this;
    return probe(
      emitExpression(this.expressionOf(owner), {
        value: (sources) => base.value(sources),
        key: (position) => base.key(position),
        setCount: () => base.setCount(),
        recordCount: (pipeId) => this.lookup(pipeId)?.recordCount() ?? base.recordCount(pipeId),
        list: (sources) => {
          const { pipeId, attributeId } = sources[0] ?? unavailable();
          return this.lookup(pipeId)?.list(attributeId) ?? base.list(sources);
        },
        out: (attributeId) => this.out(attributeId),
        define: (value) => this.layers.define(probe(value)),
      }),
    );
  }

  /** An attribute stays inline until a later expression uses it. */
  private out(attributeId: number): Sql {
    const attribute = byId(this.checked.table.attributes, attributeId);
    const value = this.values.get(attributeId) ?? unavailable();
    const name = this.layers.define(attribute.expression === null ? sql`null::${columnType(attribute)}` : value);
    this.values.set(attributeId, name);
    return name;
  }

  private constant(pipe: Pipe, condition: Condition): TypedSql {
    const expression = this.expressionOf(condition);
    const probe = this.probe({ objectId: pipe.id, property: 'filter' }, sql`0`);
    const layers = new Layers(this.names);
    const value = probe(emitExpression(expression, { ...NO_RECORD, define: (part) => layers.define(probe(part)) }));
    const once = layers.write(
      () => sql`select 1 as _position`,
      (below) => sql`select ${value} from ${below}`,
    );
    return { sql: sql`(${once})`, type: expression.type };
  }

  private readsRecord({ expression }: Condition): boolean {
    return checkExpression(expression ?? '', NO_RECORD_SCOPE, { as: 'value' }).expression === null;
  }

  /** Null for a pull pipe. A look-up joins the statement where it is first used. */
  private lookup(pipeId: number): Lookup | null {
    const input = this.inputs.find(({ pipe }) => pipe.id === pipeId) ?? unavailable();
    if (input.pipe.type !== 'lookup' || this.lookups.has(pipeId)) return this.lookups.get(pipeId) ?? null;
    const evaluate = (owner: IndexKey | Condition): TypedSql => {
      if ('comparator' in owner && !this.readsRecord(owner)) return this.constant(input.pipe, owner);
      const step = { objectId: pipeId, property: 'comparator' in owner ? 'filter' : 'index' };
      return { sql: this.layers.define(this.emit(owner, step)), type: this.expressionOf(owner).type };
    };
    const filtersPerRecord = conditionsOf(input.pipe.filter).some(
      (each) => each.expression !== null && this.readsRecord(each),
    );
    const lookup = joinLookup({ reader: new PipeReader(input), evaluate, filtersPerRecord }, this.layers, this.names);
    this.lookups.set(pipeId, lookup);
    return lookup;
  }
}
