import { identifier, join, sql, type Sql } from '../../platform/sql.js';
import { sqlType } from '../types.js';
import type { Emitter } from './emitter.js';
import { emitFailure } from './failure.js';
import { arrayList, arrayOf, elementAt, type List } from './list.js';
import { sqlTypeOf, type Value } from './value.js';
import type { Held } from './variables.js';

/** The PL/pgSQL function of an outermost loop or of a fold, and of the loops inside it. */
export class Routine {
  hasEffects = false;
  /** In a fold, the attributes and previous values that are its own. */
  readonly held = new Map<string, Value>();
  private readonly parameters = new Map<string, { name: Sql; value: Value }>();
  private readonly locals = new Map<Sql, Sql>();
  private count = 0;

  constructor(readonly caller: Emitter) {}

  newName(): Sql {
    this.count += 1;
    return identifier(`_v${this.count}`);
  }

  declare(like: Omit<Value, 'sql'>): Value {
    const name = this.newName();
    this.locals.set(name, sqlTypeOf(like));
    return { sql: name, type: like.type, isArray: like.isArray, varies: true };
  }

  bring<T extends Held>(held: T): T {
    return ('sql' in held ? this.bringValue(held) : this.bringList(held)) as T;
  }

  /** A value of the calling statement, as the function sees it. */
  bringValue(value: Value): Value {
    const parameter = this.parameters.get(value.sql.text) ?? { name: this.newName(), value };
    this.parameters.set(value.sql.text, parameter);
    return { ...value, sql: parameter.name, varies: true };
  }

  /** Only what the function asks of a pipe's list is computed, and a sum stays an aggregate of the statement. */
  private bringList(list: List): List {
    const { type, piped } = list;
    const brought = arrayList(() => this.bringValue(arrayOf(list)).sql, type);
    if (!piped) return brought;
    const bring = (value: Sql, as = type): Sql => this.bringValue({ sql: sql`(${value})`, type: as }).sql;
    const count = (): Sql => bring(list.count(), 'integer');
    const several = (): Sql => bring(sql`case when ${list.count()} > 1 then ${piped.several()} end`, 'string');
    const single = (): Sql => bring(sql`case when ${list.count()} <= 1 then ${piped.only()} end`);
    return {
      ...brought,
      count,
      aggregate: (call, gives) => bring(list.aggregate(call, gives), gives),
      piped: {
        several,
        pick: (place) => bring(elementAt(list, place).sql),
        only: () => sql`case when ${count()} > 1 then ${emitFailure(several(), sqlType(type))} else ${single()} end`,
      },
    };
  }

  signature(): Sql[] {
    return [...this.parameters.values()].map(({ name, value }) => sql`${name} ${sqlTypeOf(value)}`);
  }

  /** Around the call, a `case` would hide the fields of its result from PostgreSQL. So a branch guards these. */
  arguments(): Sql[] {
    return [...this.parameters.values()].map(({ value }) =>
      this.caller.guarded(sql`(${value.sql})::${sqlTypeOf(value)}`),
    );
  }

  /** Gives the function's name. `results` are the locals that its `head` declares. */
  create(head: Sql, statements: Sql, results: readonly Value[] = []): Sql {
    const locals = [...this.locals]
      .filter(([name]) => !results.some((result) => result.sql === name))
      .map(([name, type]) => sql`${name} ${type};`);
    const body = sql`declare ${join(locals, sql` `)}\nbegin\n${statements}\nend`;
    const nature = this.hasEffects ? sql`volatile` : sql`stable parallel safe`;
    return this.caller.bindings.routine(sql`${head} language plpgsql ${nature} as ${body.text}`);
  }

  /** Calls it once for each record. `results` are locals; each is given back as the calling statement sees it. */
  call(statements: Sql, results: readonly Value[]): Value[] {
    if (results.length === 0 && !this.hasEffects) return [];
    const { caller } = this;
    const signature = [
      ...this.signature(),
      ...results.map((result) => sql`out ${result.sql} ${sqlTypeOf(result)}`),
      ...(results.length === 0 ? [sql`out nothing text`] : []),
    ];
    const name = this.create(sql`(${join(signature)})`, statements, results);
    const call = sql`${name}(${join(this.arguments())})`;
    const outcome = sql`(${this.hasEffects ? caller.bindings.perform(call) : caller.bindings.define(call)})`;
    return results.map((result) => ({
      ...result,
      sql: results.length > 1 ? sql`(${outcome}.${result.sql})` : outcome,
    }));
  }
}
