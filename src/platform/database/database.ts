import type { CustomTypesConfig, Pool, PoolClient, QueryResultRow } from 'pg';
import type { EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import type { Sql } from '../sql.js';
import { executing } from './prepared.js';

/** A record's values as PostgreSQL writes them, so that no date is shifted and no digit lost. */
export type TextRow = (string | null)[];

const AS_TEXT: CustomTypesConfig = { getTypeParser: () => String };

/** The pool, one connection, or one transaction: entities go through `manager`, generated SQL through the methods. */
export class Database {
  constructor(readonly manager: EntityManager) {}

  get pool(): Pool {
    return (this.manager.dataSource.driver as PostgresDriver).master as Pool;
  }

  async rows<Row extends QueryResultRow>(statement: Sql): Promise<Row[]> {
    return (await (await this.target()).query<Row>(statement.text)).rows;
  }

  /**
   * For short statements that are made again and again with other values: each connection plans them once. Several take
   * one round trip, and it gives the last one's rows. Each must be a query or a change of rows, whose columns' types never
   * alter, and a text needs a cast where its place gives it no type.
   */
  async prepared<Row extends QueryResultRow>(statements: Sql): Promise<Row[]> {
    if (!this.manager.queryRunner) return this.connection((db) => db.prepared<Row>(statements));
    const client = await this.client();
    return [await client.query<Row>(await executing(client, statements))].flat().at(-1)?.rows ?? [];
  }

  async row<Row extends QueryResultRow>(statement: Sql): Promise<Row> {
    return firstOf(await this.rows<Row>(statement), statement);
  }

  async preparedRow<Row extends QueryResultRow>(statement: Sql): Promise<Row> {
    return firstOf(await this.prepared<Row>(statement), statement);
  }

  async textRows(statement: Sql): Promise<TextRow[]> {
    const target = await this.target();
    return (await target.query<TextRow>({ text: statement.text, rowMode: 'array', types: AS_TEXT })).rows;
  }

  /** Gives the number of rows affected. */
  async execute(statement: Sql): Promise<number> {
    return (await (await this.target()).query(statement.text)).rowCount ?? 0;
  }

  /** Joins the transaction in hand, if there is one. */
  transaction<T>(work: (db: Database) => Promise<T>): Promise<T> {
    if (this.manager.queryRunner?.isTransactionActive) return work(this);
    return this.savepoint(work);
  }

  /** A transaction whose failure leaves an enclosing one usable. */
  savepoint<T>(work: (db: Database) => Promise<T>): Promise<T> {
    return this.manager.transaction((manager) => work(new Database(manager)));
  }

  /** A transaction whose statements all see the database as of one moment. */
  snapshot<T>(work: (db: Database) => Promise<T>): Promise<T> {
    if (this.manager.queryRunner?.isTransactionActive) return work(this);
    return this.manager.transaction('REPEATABLE READ', (manager) => work(new Database(manager)));
  }

  /** Takes a further connection from the pool for the length of `work`. */
  async connection<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const runner = this.manager.dataSource.createQueryRunner();
    try {
      return await work(new Database(runner.manager));
    } finally {
      await runner.release();
    }
  }

  /** The driver's own connection, for `COPY` and notices. Only inside a transaction or `connection`. */
  async client(): Promise<PoolClient> {
    if (!this.manager.queryRunner) throw new Error('The pool has no single client');
    return (await this.manager.queryRunner.connect()) as PoolClient;
  }

  private async target(): Promise<Pool | PoolClient> {
    return this.manager.queryRunner ? this.client() : this.pool;
  }
}

function firstOf<Row>([row]: readonly Row[], statement: Sql): Row {
  if (!row) throw new Error(`No row from: ${statement.text}`);
  return row;
}
