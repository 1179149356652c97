import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ManagedFileHolders1798900024000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`alter table millrace.managed_file add collector_ids integer[] not null default '{}'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('alter table millrace.managed_file drop collector_ids');
  }
}
