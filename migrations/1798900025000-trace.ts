import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Trace1798900025000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What a copied or moved recordset was made from. Among its reads, this would make it follow a rollback of that.
      create table millrace.copied_recordset (
        recordset_id integer primary key references millrace.recordset on delete cascade,
        table_id integer not null,
        extent jsonb not null,
        records bigint not null
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table millrace.copied_recordset');
  }
}
