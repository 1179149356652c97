import { Injectable } from '@nestjs/common';
import { checkTable } from '../engine/analysis/check-table.js';
import { describeProblem, ProblemsError } from '../engine/problem.js';
import { readRows } from '../engine/reading/page.js';
import { readMarked } from '../engine/reading/read-screen.js';
import { runWarnings, type RunWarnings } from '../engine/reading/run-warnings.js';
import type { Screen } from '../engine/reading/screen.js';
import { Recordset } from '../engine/recordsets/recordset.entity.js';
import { fitsShape } from '../engine/storage/shape.js';
import { tableWithId, type Definitions, type TableDefinition } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { controlsView, footerView, pastView } from './controls-view.js';
import { gridAddress, screenPath, type GridState } from './grid-state.js';
import { gridView } from './grid-view.js';
import { problemLinks, type ProblemLink } from './problem-links.js';
import { ScreenParts, type OpenScreen } from './screen-parts.js';

export interface Drawn extends RunWarnings {
  readonly table: TableDefinition;
  readonly address: string;
  /** The errors in the table's definition. */
  readonly errors: readonly ProblemLink[];
  /** What `records/table` shows of the records, or why they cannot be shown. */
  readonly contents: object | ProblemsError | NotFoundError;
}

/** Draws a screen: its frame, and within it the grid or another display. */
@Injectable()
export class RecordsService {
  constructor(private readonly parts: ScreenParts) {}

  async draw(context: Context, model: Definitions, screen: Screen, state: GridState): Promise<Drawn> {
    const table = tableWithId(model, screen.tableId);
    const problems = context.actor.privileges.includes('design') ? checkTable(model, table).problems : [];
    const errors = problemLinks({ problems, details: problems.map((problem) => describeProblem(table, problem)) });
    const address = gridAddress(screenPath(screen), state);
    try {
      const reading = await readMarked(context, model, screen, state);
      const contents = await this.contents({ context, model, reading, state, address });
      return { table, address, errors, contents, ...(state.asOf ? {} : await runWarnings(context.db, model, table)) };
    } catch (error) {
      if (error instanceof ProblemsError || error instanceof NotFoundError)
        return { table, address, errors, contents: error };
      throw error;
    }
  }

  private async contents(unpaged: OpenScreen): Promise<object> {
    const { context, reading, state } = unpaged;
    const { table, screen, marks, pinned, relation } = reading;
    const display = state.ungrouped ? undefined : this.parts.displays.get(screen.display);
    const page = !display || display.paged ? await readRows(reading, state.page, display?.size) : undefined;
    const open = { ...unpaged, page };
    let buttons = '';
    const { past } = reading.selection;
    if (marks.length === 0 && !past) for (const part of this.parts.buttons) buttons += await part(open);
    const isEmpty = page ? page.rows.length === 0 : pinned.records === 0 || marks.length > 0;
    const { range } = state;
    return {
      buttons,
      isEmpty,
      controls: controlsView(open, !display),
      footer: footerView(open),
      past: past && pastView(open, past),
      grid: !display && page && (await gridView(open, page, buttons.trim() !== '')),
      body: display && !isEmpty && (await display.draw(open)),
      mistakes: [...new Set(marks.flatMap(({ message, asks }) => (asks ? [] : message)))],
      asks: marks.some(({ asks }) => asks),
      isFiltered: relation.isFiltered && (pinned.records > 0 || marks.length > 0),
      /** A run or import has been made, and it may have held no records. */
      hasRecordset: pinned.recordsetId !== null,
      restarted: page?.restarted,
      ruleFailures: page?.failures,
      publishing: !fitsShape(table, pinned.shape),
      rolledBack:
        typeof range === 'object' &&
        (await context.db.manager.existsBy(Recordset, { id: range.recordsetId, status: 'rolledBack' })),
    };
  }
}
