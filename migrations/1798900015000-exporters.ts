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
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`drop table millrace.datasource, millrace.secret`);
  }
}
