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
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`drop table millrace.secret`);
  }
}
