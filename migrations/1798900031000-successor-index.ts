import type { MigrationInterface, QueryRunner } from 'typeorm';

const rebuilt = (condition: string): string => `
  drop index millrace.supersession_by_successor;
  create index supersession_by_successor on millrace.supersession (table_id, by_version) ${condition}`;

/**
 * The condition always holds, but only a query that compares `by_version` can prove it. Without it, on statistics from
 * an empty table, a search by `version` would read all of a table's entries through this index.
 */
export class SuccessorIndex1798900031000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(rebuilt('where by_version is not null'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(rebuilt(''));
  }
}
