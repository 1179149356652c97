import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { readCauses } from '../engine/compare/causes.js';
import { openComparison, type Comparison } from '../engine/compare/comparison.js';
import { countDifferences } from '../engine/compare/differences.js';
import { readMovements } from '../engine/compare/movements.js';
import { select } from '../engine/reading/selection.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { choiceParameter, ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { EXPORT_FORMAT_NAMES } from '../records/export.js';
import { sendDownload } from '../records/send-download.js';
import { summaryOf } from '../records/table-summary.js';
import { readCompareState, type CompareState } from './compare-state.js';
import { exportComparison } from './export-comparison.js';
import { formView } from './form-view.js';
import { causeViews, differencesView, downloadViews, movementViews } from './result-view.js';

@Controller('tables/:id/compare')
@Requires('view')
export class CompareController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  /** A refusal stands under the form, where another choice can be made. */
  @Get()
  async show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    await select(context, table, {});
    const state = readCompareState(request.query);
    const opened = await openComparison(context, model, table, state).catch(asRefusal);
    const comparison = 'refusal' in opened ? undefined : opened;
    return this.views.page(request, 'compare/page', {
      title: `Changes in ${table.name}`,
      table: summaryOf(table),
      form: await formView(context, model, table, state, comparison),
      ...(comparison ? await resultView(comparison, state) : opened),
    });
  }

  /** With `check`, it only says whether the download would be refused. */
  @Get('download')
  async download(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    const format = choiceParameter(request.query, 'format', EXPORT_FORMAT_NAMES) ?? 'csv';
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const comparison = await openComparison(context, model, table, readCompareState(request.query));
    const file = await exportComparison(comparison, format, model.system.tableDownloadLimit);
    if (request.query.check !== undefined) return void response.status(204).end();
    await sendDownload(response, `Changes in ${table.name}.${file.extension}`, file.mediaType, () =>
      file.writeTo(response),
    );
  }
}

/** The totals and the causes need no key, so they are shown though it is refused. */
async function resultView(comparison: Comparison, state: CompareState): Promise<object> {
  const { before, after, warnings, key } = comparison;
  const [counts, movements, causes] = await Promise.all([
    countDifferences(comparison).catch(asRefusal),
    readMovements(comparison),
    readCauses(comparison),
  ]);
  return {
    warnings,
    sides: { before: before.label, after: after.label },
    movements: movementViews(comparison, movements),
    causes: causeViews(causes),
    ...('refusal' in counts
      ? { ...counts, needsKey: key.length === 0 }
      : { differences: await differencesView(comparison, counts, state), downloads: downloadViews(comparison, state) }),
  };
}

function asRefusal(error: unknown): { refusal: string } {
  if (error instanceof UserError) return { refusal: error.message };
  throw error;
}
