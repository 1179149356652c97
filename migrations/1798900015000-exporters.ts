import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Exporters1798900015000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table millrace.secret (
        object_id integer,
        property text,
        destination text not null,
        sealed text not null,
        primary key (object_id, property)
      );

      create table millrace.datasource (
        id integer primary key,
        revision integer not null,
        name text not null,
        description text,
        application_id integer,
        type text not null,
        host text,
        port integer,
        database text,
        base_url text,
        user_name text,
        authentication text not null,
        tls text not null,
        certificate text,
        time_zone text not null,
        timeout_seconds integer not null
      );

      create table millrace.file_exporter (
        id integer primary key constraint file_exporter_table references millrace."table" on delete cascade,
        format text not null,
        destination text not null,
        directory text,
        file_table_id integer,
        file_name text,
        recipients text,
        subject text,
        message text,
        mail_account_id integer
      );

      create table millrace.database_exporter (
        id integer primary key constraint database_exporter_table references millrace."table" on delete cascade,
        datasource_id integer,
        statement text
      );

      create table millrace.http_exporter (
        id integer primary key constraint http_exporter_table references millrace."table" on delete cascade,
        datasource_id integer,
        method text not null,
        url text,
        headers text,
        body_type text not null,
        body text,
        batch_size integer,
        envelope text,
        success_expression text,
        on_failure text not null,
        timeout_seconds integer not null,
        retries integer not null
      );

      -- It says what has been sent, so it outlives its activities, and is still there for an exporter that is restored.
      create table millrace.export (
        id integer generated always as identity primary key,
        exporter_id integer not null,
        status text not null,
        caused_by integer not null,
        activity_id integer not null,
        recordset_id integer,
        parent_id integer,
        is_asked boolean not null default false,
        attempts integer not null default 0,
        restarts integer not null default 0,
        reads jsonb,
        basis text,
        fingerprint text,
        origin text,
        records bigint,
        outcome text,
        changed_at timestamptz not null default now()
      );
      create index on millrace.export (exporter_id, id);
      create index on millrace.export (exporter_id, parent_id);
      create index on millrace.export (exporter_id, origin);
      create index on millrace.export (activity_id);
      create index on millrace.export (caused_by);
      create index on millrace.export (exporter_id) where status in ('due', 'held', 'failed');

      create table millrace.export_receipt (
        id bigint generated always as identity primary key,
        export_id integer not null references millrace.export on delete cascade,
        attempt integer not null,
        digest text not null,
        first_position bigint,
        last_position bigint,
        url text,
        status integer,
        success boolean not null,
        response text
      );
      create index on millrace.export_receipt (export_id, digest, attempt);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      drop table millrace.export_receipt, millrace.export, millrace.http_exporter, millrace.database_exporter,
        millrace.file_exporter, millrace.datasource, millrace.secret
    `);
  }
}
