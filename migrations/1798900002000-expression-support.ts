import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ExpressionSupport1798900002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // Volatile, so that the planner never calls it. It is hardly ever reached, so it should not weigh on a plan.
    await runner.query(`
      create function millrace.fail(message text, result_type anyelement) returns anyelement
      language plpgsql volatile parallel safe cost 1 as $$
      begin
        raise exception using errcode = 'MR001', message = coalesce(message, 'a value could not be computed');
      end $$
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop function millrace.fail');
  }
}
