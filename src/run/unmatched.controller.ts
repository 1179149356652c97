import { Controller, Get, Param, Req } from '@nestjs/common';
import type { Request } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { showing } from '../engine/reading/shown.js';
import { unmatchedRecords } from '../engine/runs/unmatched.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { isNumber } from '../platform/value-type.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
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
    const { recordset, count, attributes, records } = await unmatchedRecords(context, table, recordsetId, pipeId);
    const columns = attributes.map((each) => ({
      name: each.name,
      number: isNumber(each.type),
      show: showing(each, model.system),
    }));
    const total = count.matches?.none ?? records.length;
    return this.views.page(request, 'run/unmatched', {
      title: `Unmatched in ${table.name}`,
      table: summaryOf(table),
      recordset,
      pipe: count.name,
      total,
      shown: records.length,
      partial: records.length < total,
      columns,
      rows: records.map((values) =>
        columns.map(({ number, show }, at) => ({
          number,
          isNull: values[at] === null,
          text: values[at] && show(values[at]),
        })),
      ),
    });
  }
}
