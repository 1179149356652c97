import { Controller, Get, Param, Query } from '@nestjs/common';
import { Acting, Requires } from '../access/guard.js';
import type { Context } from '../platform/context.js';
import { NotFoundError } from '../platform/user-error.js';
import { ID, numberParameter, textParameter } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { RELATED_SHOWN, RelatedService } from './related.service.js';

@Controller('tables/:id')
@Requires('view')
export class RelatedController {
  constructor(
    private readonly views: Views,
    private readonly related: RelatedService,
  ) {}

  @Get('attributes/:attributeId/targets')
  targets(
    @Acting() context: Context,
    @Param('id', ID) id: number,
    @Param('attributeId', ID) attributeId: number,
    @Query() query: Record<string, unknown>,
  ): Promise<object> {
    return this.related.search(context, id, attributeId, textParameter(query, 'q') ?? '');
  }

  @Get('records/:uid/related')
  async referrers(
    @Acting() context: Context,
    @Param('id', ID) id: number,
    @Param('uid') uid: string,
    @Query() query: Record<string, unknown>,
  ): Promise<string> {
    if (!/^\d{1,15}$/.test(uid)) throw new NotFoundError('There is nothing at this address.');
    const relationshipId = numberParameter(query, 'by');
    const skip = relationshipId === undefined ? 0 : (numberParameter(query, 'skip', 0) ?? 0);
    const page = relationshipId === undefined ? undefined : { relationshipId, skip };
    const lists = (await this.related.referrers(context, id, Number(uid), page)).map(
      ({ link, total, columns, records }) => {
        const from = (start: number): string => `/tables/${id}/records/${uid}/related?by=${link.id}&skip=${start}`;
        return {
          ...{ id: link.id, table: link.table, foreignKey: link.foreignKey.name, total, columns },
          ...{ first: skip + 1, last: skip + records.length },
          previous: skip > 0 && from(Math.max(0, skip - RELATED_SHOWN)),
          next: skip + records.length < total && from(skip + RELATED_SHOWN),
          records: records.map((record) => ({
            address: `/tables/${link.table.id}/records/${record.uid}`,
            cells: record.values.map((text, at) => ({ text, isNumber: columns[at]?.isNumber })),
          })),
        };
      },
    );
    return this.views.fragment('relationship/referrers', { lists });
  }
}
