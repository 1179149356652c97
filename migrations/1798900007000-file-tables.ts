import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FileTables1798900007000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table millrace.file_table (
        id integer primary key constraint file_table_table references millrace."table" on delete cascade,
        file_location text,
        read_only boolean not null
      );

      alter table millrace.attribute
        add column holds text,
        add column file_table_id integer,
        add column display text not null default 'text';
      alter table millrace.attribute alter column display drop default;

      create sequence millrace.folder_id;

      -- A row is written before its file and outlives its record and its table, so no file is ever unaccounted for.
      create table millrace.stored_file (
        key text primary key,
        root text,
        table_id integer not null,
        uid bigint,
        size bigint,
        hash text,
        thumbnail bytea,
        begun_at timestamptz not null default now(),
        unique (table_id, uid)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      drop table millrace.stored_file, millrace.file_table;
      drop sequence millrace.folder_id;
      alter table millrace.attribute drop column holds, drop column file_table_id, drop column display;
    `);
  }
}
