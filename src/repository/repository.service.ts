import { Injectable } from '@nestjs/common';
import { checkTable } from '../engine/analysis/check-table.js';
import { ringThrough } from '../engine/analysis/order.js';
import type { Model, Pipe, Table } from '../engine/model.js';
import { fitsShape } from '../engine/storage/shape.js';
import type { StoredTable } from '../engine/storage/stored-table.js';
import { byName, tablesByName, type SequenceDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { nameKey } from '../platform/names.js';
import { sql } from '../platform/sql.js';
import { summaryOf, type TableSummary } from '../records/table-summary.js';

export interface ListedTable extends TableSummary {
  readonly hasErrors: boolean;
}

@Injectable()
export class RepositoryService {
  /** The last model in which each table had no errors. */
  private readonly soundIn = new WeakMap<Table, Model>();

  constructor(private readonly model: ModelService) {}

  /** The tables whose names hold every word of `search`, by name. */
  async tables(context: Context, search = ''): Promise<ListedTable[]> {
    const model = await this.model.current(context);

    const failed = await context.db.rows<Pick<StoredTable, 'id' | 'failure'>>(
      sql`select id, failure from millrace.stored_table where failure is not null`,
    );
    const failures = new Map(failed.map(({ id, failure }) => [id, failure]));
    return tablesByName(model)
      .filter(matching(search))
      .map((table) => {
        const failure = failures.get(table.id);
        return {
          ...summaryOf(table),
          hasErrors: (failure && fitsShape(table, failure.shape)) || this.isFaulty(model, table),
        };
      });
  }

  /** Only designers have a use for them. */
  async sequences(context: Context, search: string): Promise<SequenceDefinition[]> {
    if (!context.actor.privileges.includes('design')) return [];
    return byName((await this.model.current(context)).sequences).filter(matching(search));
  }

  /** The tree reloads after every save. A sound table can only go wrong through itself, its sources or a ring. */
  private isFaulty(model: Model, table: Table): boolean {
    const known = this.soundIn.get(table);
    if (known === model) return false;
    const untouched = (pipe: Pipe): boolean =>
      known?.tables.get(pipe.sourceId) === model.tables.get(pipe.sourceId) && !ringThrough(model, table, pipe);
    const faulty =
      !(known?.sequences === model.sequences && table.pipes.every(untouched)) &&
      checkTable(model, table).problems.length > 0;
    if (faulty) this.soundIn.delete(table);
    else this.soundIn.set(table, model);
    return faulty;
  }
}

function matching(search: string): (object: { name: string }) => boolean {
  const words = nameKey(search).split(/\s+/);
  return ({ name }) => words.every((word) => nameKey(name).includes(word));
}
