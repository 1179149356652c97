import type { MigrationInterface, QueryRunner } from 'typeorm';

function childTable(name: string, columns: string): string {
  return `
    create table millrace.${name} (
      id integer primary key,
      table_id integer not null constraint ${name}_table references millrace."table" on delete cascade,
      "order" integer not null,
      name text not null,
      description text,
      ${columns}
    );
    create index ${name}_by_table on millrace.${name} (table_id);`;
}

export class Views1798900013000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`alter table millrace."table" add column default_view_id integer`);
    await runner.query(childTable('filter', 'filter jsonb, form_table_id integer'));
    await runner.query(childTable('sort_order', 'sort jsonb not null'));
    await runner.query(
      childTable(
        'view',
        `display_type text not null,
        attributes jsonb not null,
        data_range text,
        include_history boolean not null,
        show_totals boolean not null,
        records_view_id integer,
        background_filter_id integer,
        filter_ids integer[] not null,
        default_filter_id integer,
        default_sort_order_id integer,
        search text,
        formatting_rules jsonb not null,
        action_ids integer[] not null`,
      ),
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      drop table millrace.view, millrace.sort_order, millrace.filter;
      alter table millrace."table" drop column default_view_id;
    `);
  }
}
