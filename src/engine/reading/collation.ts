import type { Database } from '../../platform/database/database.js';
import { join, sql } from '../../platform/sql.js';
import { memoryOf } from './memory.js';

/** The order that suits most languages, English among them. */
export const ROOT_COLLATION = 'und-x-icu';

/** The server's nearest collation to the Locale. */
export async function collationOf(db: Database, locale: string): Promise<string> {
  const [language = ''] = locale.split('-');
  if (language === 'en') return ROOT_COLLATION;
  const [memory, key] = [memoryOf(db), `collation ${locale}`];
  const names = [`${locale}-x-icu`, `${language}-x-icu`, ROOT_COLLATION];
  const found =
    memory.get<{ name: string }>(key) ??
    (await db.row<{ name: string }>(sql`
      select name from unnest(array[${join(names)}]) with ordinality wanted (name, preference)
      where exists (select from pg_collation where collname = name) order by preference limit 1`));
  memory.set(key, found, 0);
  return found.name;
}
