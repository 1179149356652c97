import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FileStore1798900022000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('create table millrace.bucket (place text primary key)');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('drop table millrace.bucket');
  }
}
