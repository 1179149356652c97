import type { LogLevel } from '../engine/activity/log-entry.entity.js';
import { tallyOf, withParts, type Tally } from '../engine/activity/tally.js';
import type { GivenRecord, GivenValues } from '../engine/analysis/given-values.js';
import { idArray } from '../engine/storage/segment.js';
import { mapTemplate } from '../expression/index.js';
import { mayQuoteHidden, WITHHELD } from '../permissions/withheld.js';
import type { Actor } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { sql, type Sql } from '../platform/sql.js';

/** Of each list. The counts have no limit. */
const MOST_LISTED = 1000;

export interface PlanFacts {
  readonly taskPlan?: string;
  readonly suspended?: boolean;
  /** Those who will read the values. Messages and files that any of them may not see are withheld. */
  readonly readers?: readonly Pick<Actor, 'barred'>[];
}

/** The values of `RESULT_VARIABLES`: what these activities logged, read and wrote, with a task plan's work. */
export async function outcomeVariables(
  db: Database,
  activityIds: readonly number[],
  { taskPlan, suspended = false, readers = [] }: PlanFacts = {},
): Promise<GivenValues> {
  const own = sql`activity_id = any (array(${withParts(idArray(activityIds))}))`;
  const { errors, warnings, messages } = await db.row<Tally>(tallyOf(idArray(activityIds)));
  const files = await db.rows<GivenRecord & { total: string }>(sql`
    select name, path, size::bigint, records::bigint, count(*) over () as total
    from millrace.activity_file where ${own} order by id limit ${MOST_LISTED}`);
  let isWithheld = false;
  for (const reader of readers) isWithheld ||= await mayQuoteHidden(db, reader, idArray(activityIds));
  const listed = async (level: LogLevel): Promise<GivenRecord[]> => {
    const entries = await logged(db, own, level);
    return isWithheld ? entries.slice(0, 1).map((entry) => ({ ...entry, message: WITHHELD })) : entries;
  };
  return {
    _taskPlan: taskPlan ?? null,
    _suspended: suspended,
    _errors: errors,
    _warnings: warnings,
    _messages: messages,
    _fileCount: files[0]?.total ?? 0,
    _error: await listed('error'),
    _warning: await listed('warning'),
    _file: isWithheld ? [] : files,
  };
}

const LIST = /^\s*_(error|warning|file)\.\w+\s*$/i;

/** In a message `${_error.message}` means all of them, where elsewhere a list of several would be an error. */
export function withListsJoined(template: string, separator: string): string {
  return mapTemplate(template, (text) =>
    LIST.test(text) ? `listToString(${text}, ${JSON.stringify(separator)})` : text,
  );
}

/** A failure's details say where a bad file is bad, so they follow its message. */
function logged(db: Database, own: Sql, level: LogLevel): Promise<GivenRecord[]> {
  return db.rows<GivenRecord>(sql`
    select concat_ws(${'\n'}, message, (
        select string_agg(detail, ${'\n'}) from jsonb_array_elements_text(failure -> 'details') detail
        where failure ->> 'message' = message)) as message,
      table_name as "table", time
    from millrace.log_entry entry join millrace.activity on activity.id = activity_id
    where ${own} and level = ${level} and stands_for is null order by entry.id limit ${MOST_LISTED}`);
}
