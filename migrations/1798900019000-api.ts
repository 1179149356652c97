import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Api1798900019000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table millrace.api_request (
        actor_id integer not null,
        key text not null,
        digest text not null,
        time timestamptz not null default now(),
        outcome json,
        primary key (actor_id, key)
      );
      create index api_request_by_time on millrace.api_request (time);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table millrace.api_request');
  }
}
