import type { MigrationInterface, QueryRunner } from 'typeorm';

const DIAGRAM_COLUMNS = `
  id integer primary key,
  revision integer not null,
  name text not null,
  description text,
  application_id integer,
  table_ids integer[] not null,
  positions jsonb not null`;

export class Diagrams1798900011000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table millrace.analysis_model (${DIAGRAM_COLUMNS});
      create table millrace.erd (${DIAGRAM_COLUMNS});

      create table millrace.relationship (
        id integer primary key,
        table_id integer not null constraint relationship_table references millrace."table" on delete cascade,
        "order" integer not null,
        name text not null,
        description text,
        foreign_key_id integer,
        target_id integer,
        key_id integer
      );
      create index relationship_by_table on millrace.relationship (table_id);

      create index step_by_table on millrace.step (table_id, activity_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      drop index millrace.step_by_table;
      drop table millrace.relationship, millrace.erd, millrace.analysis_model;
    `);
  }
}
