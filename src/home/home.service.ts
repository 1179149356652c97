import { Injectable } from '@nestjs/common';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { sql } from '../platform/sql.js';
import { hasData, RepositoryService, type Listed } from '../repository/repository.service.js';
import { foldersFor, type Folder } from '../view/listed-views.js';

interface Holding {
  readonly id: number;
  readonly description: string | null;
  /** In the table's default range. Null where it has never been run or imported. */
  readonly records: string | null;
  /** When a run, an import or a rollback last changed its records. */
  readonly changedAt: Date | null;
}

@Injectable()
export class HomeService {
  constructor(
    private readonly model: ModelService,
    private readonly repository: RepositoryService,
  ) {}

  async folders(context: Context): Promise<readonly Folder[]> {
    return foldersFor(await this.model.current(context), context.actor);
  }

  async tables(context: Context): Promise<(Listed & Partial<Holding>)[]> {
    const tables = (await this.repository.objects(context)).filter(({ type }) => hasData(type));
    if (tables.length === 0) return [];
    const holdings = await context.db.rows<Holding>(sql`
      select t.id, t.description, changed.at as "changedAt",
        case when changed.at is null then null when t.default_data_range = 'all' then s.active_records else coalesce(
          (select records from millrace.recordset where table_id = t.id and status = 'complete' order by completion desc limit 1), 0)
        end as records
      from millrace."table" t join millrace.stored_table s using (id) left join (
        select table_id as id, max(coalesce(rolled_back_at, completed_at)) as at from millrace.recordset group by table_id
      ) changed using (id)`);
    const byId = new Map(holdings.map((holding) => [holding.id, holding]));
    return tables.map((table) => ({ ...table, ...byId.get(table.id) }));
  }
}
