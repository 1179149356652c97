import { EXPORT_COLUMNS, type Export, type ExportStatus } from '../engine/exporting/ledger.js';
import { IS_AMENDED } from '../engine/exporting/sent.js';
import type { Model } from '../engine/model.js';
import type { Database } from '../platform/database/database.js';
import { sql, type Sql } from '../platform/sql.js';

const BADGES: Record<Exclude<ExportStatus, 'merged'>, { label: string; tone?: string }> = {
  due: { label: 'Due', tone: 'info' },
  held: { label: 'Waiting', tone: 'warning' },
  sent: { label: 'Sent', tone: 'success' },
  failed: { label: 'Failed', tone: 'error' },
  dropped: { label: 'Not sent' },
};

const HELD = 'Its run ended first. It goes when the exporter next runs.';
const AMENDED = 'Its records have been corrected since, and the corrections have not been sent.';

export interface ListedExport extends Export {
  readonly exporterName: string;
  readonly badge: { readonly label: string; readonly tone?: string };
  /** It can be sent or dismissed. */
  readonly isOpen: boolean;
}

/** Newest first. */
export async function listExports(db: Database, model: Model, condition: Sql, limit: number): Promise<ListedExport[]> {
  const found = await db.rows<Export & { status: keyof typeof BADGES; isAmended: boolean }>(sql`
    select ${EXPORT_COLUMNS}, ${IS_AMENDED} as "isAmended" from millrace.export
    where ${condition} and status <> 'merged' order by id desc limit ${limit}`);
  return found.map(({ isAmended, ...each }) => ({
    ...each,
    outcome: each.status === 'held' ? HELD : isAmended ? `${each.outcome} ${AMENDED}` : each.outcome,
    exporterName: model.tables.get(each.exporterId)?.name ?? 'A deleted exporter',
    badge: BADGES[each.status],
    isOpen: each.status === 'held' || each.status === 'failed',
  }));
}
