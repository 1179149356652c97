import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Model1798900004000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create sequence millrace.object_id as integer;
      create sequence millrace.revision as integer;

      create table millrace."table" (
        id integer primary key,
        revision integer not null,
        name text not null,
        description text,
        type text not null,
        default_data_range text not null,
        output_filter text
      );

      create table millrace.attribute (
        id integer primary key,
        table_id integer not null constraint attribute_table references millrace."table" on delete cascade,
        "order" integer not null,
        name text not null,
        description text,
        type text not null,
        type_inferred boolean not null,
        length integer,
        precision integer,
        significant_figures integer,
        decimal_places integer,
        expression text,
        primary_key boolean not null,
        local boolean not null
      );
      create index attribute_by_table on millrace.attribute (table_id);

      create table millrace.pipe (
        id integer primary key,
        table_id integer not null constraint pipe_table references millrace."table" on delete cascade,
        "order" integer not null,
        name text not null,
        description text,
        type text not null,
        source_id integer not null constraint pipe_source references millrace."table",
        data_to_read text,
        filter jsonb,
        "group" integer[] not null,
        sort jsonb not null,
        mandatory boolean not null,
        index jsonb not null
      );
      create index pipe_by_table on millrace.pipe (table_id);

      create table millrace.sequence (
        id integer primary key,
        revision integer not null,
        name text not null,
        description text,
        start_value bigint not null,
        block_size integer not null
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      drop table millrace.sequence, millrace.pipe, millrace.attribute, millrace."table";
      drop sequence millrace.object_id, millrace.revision;
    `);
  }
}
