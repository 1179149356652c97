import { randomUUID } from 'node:crypto';
import type { Database } from '../../../platform/database/database.js';
import { DATA_SCHEMA } from '../../../platform/database/schemas.js';
import { identifier, join, sql, type Sql } from '../../../platform/sql.js';

/**
 * The functions that a statement's loops become. They are made and dropped within one transaction, so no other
 * connection sees them and a crash leaves none. Unlike temporary ones, they need no privilege and allow a parallel plan.
 */
export class Routines {
  private readonly definitions = new Map<Sql, Sql>();

  add(definition: Sql): Sql {
    const name = identifier(DATA_SCHEMA, `loop_${randomUUID().replaceAll('-', '')}`);
    this.definitions.set(name, definition);
    return name;
  }

  /** A failure of `work` leaves an enclosing transaction usable. */
  during<T>(db: Database, work: (db: Database) => Promise<T>): Promise<T> {
    if (this.definitions.size === 0) return db.savepoint(work);
    return db.savepoint(async (attempt) => {
      const creations = [...this.definitions].map(([name, definition]) => sql`create function ${name} ${definition}`);
      // A plan made for one record's values would compute with them in branches that the record does not take.
      await attempt.execute(join([sql`set local plan_cache_mode = force_generic_plan`, ...creations], sql`;\n`));
      const result = await work(attempt);
      await attempt.execute(
        sql`drop function ${join([...this.definitions.keys()])}; set local plan_cache_mode to default`,
      );
      return result;
    });
  }
}
