import { Injectable } from '@nestjs/common';
import { checkTable } from '../engine/analysis/check-table.js';
import { describeProblem, ProblemsError } from '../engine/problem.js';
import { runWarnings, type RunWarnings } from '../engine/reading/run-warnings.js';
import { select } from '../engine/reading/selection.js';
import { Recordset } from '../engine/recordsets/recordset.entity.js';
import { fitsShape } from '../engine/storage/shape.js';
import { withThumbnailFirst } from '../files/file-cells.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { readGridPage, type GridPage } from './grid-page.js';
import type { GridState } from './grid-state.js';
import { problemLinks, type ProblemLink } from './problem-links.js';

export interface Grid extends RunWarnings {
  readonly model: Definitions;
  readonly table: TableDefinition;
  /** The errors in the table's definition. */
  readonly errors: readonly ProblemLink[];
  readonly publishing?: boolean;
  /** The one recordset that was asked for has been rolled back. */
  readonly rolledBack?: boolean;
  /** The records, or why they cannot be shown. */
  readonly page: GridPage | ProblemsError | NotFoundError;
}

@Injectable()
export class RecordsService {
  constructor(private readonly model: ModelService) {}

  /** Null where there is no such table. */
  async grid(context: Context, tableId: number, state: GridState): Promise<Grid | null> {
    const model = await this.model.current(context);
    const table = model.tables.get(tableId);
    if (!table) return null;
    const { problems } = checkTable(model, table);
    const errors = problemLinks({ problems, details: problems.map((problem) => describeProblem(table, problem)) });
    try {
      const selection = await select(context, table, state);
      const read = await readGridPage(context.db, selection, state.page);
      const page = table.holdsFiles ? withThumbnailFirst(read) : read;
      const rolledBack =
        typeof state.range === 'object' &&
        (await context.db.manager.existsBy(Recordset, { id: state.range.recordsetId, status: 'rolledBack' }));
      const publishing = !fitsShape(table, selection.pinned.shape);
      return { model, table, errors, page, rolledBack, publishing, ...(await runWarnings(context.db, table)) };
    } catch (error) {
      if (error instanceof ProblemsError || error instanceof NotFoundError)
        return { model, table, errors, page: error };
      throw error;
    }
  }
}
