import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Actions1798900014000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table millrace.action (
        id integer primary key,
        table_id integer not null constraint action_table references millrace."table" on delete cascade,
        "order" integer not null,
        name text not null,
        description text,
        acts_on text not null,
        input_form jsonb not null,
        file_table_id integer,
        files_mandatory boolean not null,
        context_parameters jsonb not null,
        validation_expression text,
        steps jsonb not null,
        run_table_id integer,
        task_plan_id integer,
        result_message text
      );
      create index action_by_table on millrace.action (table_id);

      create table millrace.action_run (
        action_id integer not null,
        actor_id integer not null,
        key text not null,
        time timestamptz not null default now(),
        receipt json,
        primary key (action_id, actor_id, key)
      );
      create index action_run_by_time on millrace.action_run (time);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table millrace.action_run, millrace.action');
  }
}
