import type { MigrationInterface, QueryRunner } from 'typeorm';

export class DiagramPlaces1798900027000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`alter table millrace.temp_table add places jsonb not null default '[]'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('alter table millrace.temp_table drop places');
  }
}
