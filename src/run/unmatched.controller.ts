import { Controller, Get, Param, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { useTimeZone } from '../engine/periods/calendar.js';
import { unmatchedRecords } from '../engine/runs/unmatched.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { inTransaction, type Context } from '../platform/context.js';
import { isNumber } from '../platform/value-type.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { rowsHtml } from '../records/cells.js';
import { summaryOf } from '../records/table-summary.js';

@Controller('tables/:id/recordsets/:recordsetId/unmatched')
export class UnmatchedController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
  ) {}

  @Get(':pipeId')
  @Requires('view')
  async show(
    @Req() request: Request,
    @Acting() context: Context,
    @Param('id', ID) id: number,
    @Param('recordsetId', ID) recordsetId: number,
    @Param('pipeId', ID) pipeId: number,
  ): Promise<string> {
    const model = await this.model.current(context);
    const table = tableWithId(model, id);
    const { recordset, count, attributes, records } = await inTransaction(context, async (zoned) => {
      await useTimeZone(zoned.db, model.system.timeZone);
      return unmatchedRecords(zoned, table, recordsetId, pipeId);
    });
    const total = count.matches?.none ?? records.length;
    return this.views.page(request, 'run/unmatched', {
      title: `Unmatched in ${table.name}`,
      table: summaryOf(table),
      recordset,
      pipe: count.name,
      total,
      shown: records.length,
      partial: records.length < total,
      columns: attributes.map(({ name, type }) => ({ name, number: isNumber(type) })),
      rows: rowsHtml(attributes, records, 1),
    });
  }
}
