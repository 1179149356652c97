import type { MigrationInterface, QueryRunner } from 'typeorm';

const GUARDED = [
  'application',
  'table',
  'sequence',
  'datasource',
  'mail_account',
  'task_plan',
  'analysis_model',
  'erd',
  'view',
  'action',
];

export class Permissions1798900018000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const name of GUARDED) {
      await runner.query(`
        alter table millrace."${name}" add viewed_by jsonb not null default '"all"', add changed_by jsonb not null default '"all"';
        alter table millrace."${name}" alter viewed_by drop default, alter changed_by drop default`);
    }
    await runner.query(`
      alter table millrace."table" add follows_inputs boolean not null default true;
      alter table millrace."table" alter follows_inputs drop default;

      create table millrace.restriction (
        bar text not null,
        group_ids integer[] not null,
        object_ids integer[] not null,
        set_by text[] not null,
        is_deleted boolean not null
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table millrace.restriction; alter table millrace."table" drop follows_inputs');
    for (const name of GUARDED) await runner.query(`alter table millrace."${name}" drop viewed_by, drop changed_by`);
  }
}
