import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Model1798900004000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create sequence millrace.object_id as integer;
      create sequence millrace.revision as integer;

      create table millrace.model (revision integer not null);
      insert into millrace.model values (0);

      create table millrace.application (
        id integer primary key,
        revision integer not null,
        name text not null,
        description text,
        application_id integer
      );

      create table millrace."table" (
        id integer primary key,
        revision integer not null,
        name text not null,
        description text,
        application_id integer,
        type text not null,
        default_data_range text not null,
        output_filter text,
        enabled boolean not null,
        period text not null,
        static boolean not null,
        range_assumed boolean not null,
        input_multiplier text,
        output_multiplier text,
        track_superseded_data boolean not null,
        supersede_pipe_id integer,
        retire_when text,
        retain_all boolean not null,
        keep_days integer,
        keep_recordsets integer,
        keep_superseded_days integer,
        keep_superseded_recordsets integer,
        delete_filter jsonb,
        audit_manual_changes boolean not null,
        storage_type text not null,
        start_date text,
        primary_key_generator text not null,
        primary_key_sequence_id integer,
        in_memory_cache_size integer,
        allow_partial_set_processing boolean not null,
        prevent_parallel_processing boolean not null,
        run_alone boolean not null,
        key_tolerances text[] not null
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
        local boolean not null,
        cached boolean not null,
        key boolean not null,
        display_name boolean not null,
        kept boolean not null,
        mandatory boolean not null,
        default_expression text,
        choices text[] not null,
        validation_expression text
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
        index jsonb not null,
        enabled boolean not null,
        static boolean not null,
        attributes jsonb not null,
        from_offset integer,
        to_offset integer,
        max_recordsets integer,
        read_future_data boolean not null,
        include_history boolean not null,
        max_per_group integer,
        aggregates jsonb not null,
        multiplier boolean not null,
        strategy text not null,
        data_expected boolean not null,
        allow_incomplete_recordsets boolean not null,
        index_type text not null,
        extraction_filter text,
        on_no_match text
      );
      create index pipe_by_table on millrace.pipe (table_id);

      create table millrace.sequence (
        id integer primary key,
        revision integer not null,
        name text not null,
        description text,
        application_id integer,
        start_value bigint not null,
        block_size integer not null
      );

      create table millrace.system (
        id integer primary key,
        revision integer not null,
        name text not null,
        system_url text,
        time_zone text not null,
        upload_location text,
        max_upload_megabytes integer not null,
        table_download_limit integer not null,
        max_candidate_set_size integer not null,
        delete_temp_after_days integer not null,
        keep_logs_days integer not null
      );
      insert into millrace.system
      values (2000000000, 0, 'System Configuration', null, 'UTC', null, 2048, 1000000, 1000000, 14, 90);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      drop table millrace.model, millrace.application, millrace.system, millrace.sequence, millrace.pipe, millrace.attribute, millrace."table";
      drop sequence millrace.object_id, millrace.revision;
    `);
  }
}
