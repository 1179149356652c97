import { randomUUID } from 'node:crypto';
import type { Database } from '../../../platform/database/database.js';
import { DATA_SCHEMA } from '../../../platform/database/schemas.js';
import { identifier, join, sql, type Sql } from '../../../platform/sql.js';

const KINDS = {
  type: sql`type`,
  function: sql`function`,
  aggregate: sql`aggregate`,
  table: sql`table`,
  sequence: sql`sequence`,
};

/**
 * What must exist while a statement runs, such as the functions that its loops become. All is made and dropped within
 * one transaction, so no other connection sees it and a crash leaves nothing. Functions are not temporary ones, which
 * would rule out a parallel plan.
 */
export class Routines {
  private readonly creations: Sql[] = [];
  /** Written last, when it is known which columns they need, and run after the functions that they may call exist. */
  private readonly preparations: (() => Sql)[] = [];
  private readonly drops: Sql[] = [];

  add(definition: Sql): Sql {
    return this.create('function', definition);
  }

  create(kind: 'type' | 'function' | 'aggregate', definition: Sql): Sql {
    const name = identifier(DATA_SCHEMA, uniqueName());
    this.creations.push(sql`create ${KINDS[kind]} ${name} ${definition}`);
    // An aggregate goes with its step.
    if (kind !== 'aggregate') this.drops.unshift(sql`drop ${KINDS[kind]} ${name} cascade`);
    return name;
  }

  temporary(kind: 'table' | 'sequence', definition: (name: Sql) => Sql): Sql {
    const name = identifier('pg_temp', uniqueName());
    this.first(() => sql`create ${KINDS[kind]} ${name} ${definition(name)}`);
    this.drops.unshift(sql`drop ${KINDS[kind]} ${name}`);
    return name;
  }

  first(statement: () => Sql): void {
    this.preparations.push(statement);
  }

  /** A failure of `work` leaves an enclosing transaction usable. */
  during<T>(db: Database, work: (db: Database) => Promise<T>): Promise<T> {
    const before = [...this.creations, ...this.preparations.map((statement) => statement())];
    if (before.length === 0) return db.savepoint(work);
    return db.savepoint(async (attempt) => {
      // A plan made for one record's values would compute with them in branches that the record does not take.
      await attempt.execute(join([sql`set local plan_cache_mode = force_generic_plan`, ...before], sql`;\n`));
      const result = await work(attempt);
      await attempt.execute(join([...this.drops, sql`set local plan_cache_mode to default`], sql`;\n`));
      return result;
    });
  }
}

function uniqueName(): string {
  return `run_${randomUUID().replaceAll('-', '')}`;
}
