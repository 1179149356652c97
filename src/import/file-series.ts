import type { TableDefinition } from '../model/definitions.js';
import type { Database } from '../platform/database/database.js';
import { nameKey } from '../platform/names.js';
import { sql } from '../platform/sql.js';

const MONTH =
  'jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?';
const MONTH_NUMBER = '(?:0[1-9]|1[0-2])';
const DATE = String.raw`20\d\d(?: ?${MONTH_NUMBER}(?: ?[0-3]\d)?)?|(?:[0-3]\d ){1,2}20\d\d`;
/** Other numbers are left in, since they may tell one account's statements from another's. */
const PERIOD = new RegExp(String.raw`\b(?:${DATE}|(?:${MONTH})(?: ?\d\d(?:\d\d)?)?|q[1-4])\b`, 'g');

export function stemOf(fileName: string): string {
  return fileName.replace(/(?:\.\w+)?\.(?:gz|zip)$|\.[^.]*$/i, '').trim() || fileName;
}

function wordsOf(name: string): string {
  return nameKey(name)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** What a name shares with next month's: "Ledger March 2026" and "ledger_2026-04" both give "ledger". */
export function seriesOf(name: string): string {
  return wordsOf(wordsOf(name).replace(PERIOD, ''));
}

/** The one table whose last file was named as this one is, but for its period. One named for a period takes no other. */
export async function tableOfSeries(
  db: Database,
  tables: readonly TableDefinition[],
  fileName: string,
): Promise<TableDefinition | undefined> {
  const stem = stemOf(fileName);
  const series = seriesOf(stem);
  // Any program may call its files "export.csv".
  if (series === '' || series === wordsOf(stem)) return undefined;
  const lastFiles = await db.rows<{ tableId: number; name: string }>(sql`
    select distinct on (r.table_id) r.table_id as "tableId", r.file_name as name
    from millrace.import_file f join millrace.recordset r on r.id = f.recordset_id
    where r.status = 'complete' order by r.table_id, r.id desc`);
  const ids = new Set(lastFiles.filter(({ name }) => seriesOf(stemOf(name)) === series).map(({ tableId }) => tableId));
  const [table, ...others] = tables.filter(({ id, name }) => ids.has(id) && seriesOf(name) === wordsOf(name));
  return others.length === 0 ? table : undefined;
}
