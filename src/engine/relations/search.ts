import { parseValue } from '../../formats/parse-value.js';
import type { Context } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { identifier, join, NOTHING, sql, where, type Sql } from '../../platform/sql.js';
import { isText } from '../../platform/value-type.js';
import { byId, type Model } from '../model.js';
import { collationOf } from '../reading/collation.js';
import { select } from '../reading/selection.js';
import { shown } from '../reading/shown.js';
import { readTyped } from '../reading/typed.js';
import { column } from '../storage/physical.js';
import { recordsSql } from '../storage/records.js';
import { recordsHavingSql } from './having.js';
import type { Link } from './links.js';
import { displayAttributes, displayName } from './targets.js';

export const MOST_OFFERED = 20;
/** A search that matches more is too vague to be worth reading the rest of a large table for. */
const MOST_RANKED = 5000;

export interface Offer {
  /** As it is typed. */
  readonly key: string;
  readonly name: string | null;
}

/**
 * The target's records whose key or Display Name has every word of the text, in any letter case. The one with just that
 * key comes first, then the names that begin with the text.
 */
export async function searchTargets(
  context: Context,
  model: Model,
  link: Link,
  text: string,
): Promise<{ offers: Offer[]; hasMore: boolean }> {
  const { db } = context;
  const { timeZone, locale } = model.system;
  const { pinned, attributes } = await select(context, link.target, {});
  const key = byId(attributes, link.key.id);
  const display = displayAttributes({ attributes });
  const read = [...new Set([key, ...display])];
  const columns = join([key, ...display].map(({ id }) => column(id)));
  const named = display.length > 0 ? display : [key];

  const alphabet = sql`collate ${identifier(await collationOf(db, locale))}`;
  // The "C" collation is many times quicker, but knows the letter case of ASCII alone.
  const collation = /^[ -~]*$/.test(text) ? sql`collate "C"` : alphabet;
  const textOf = (parts: typeof read): Sql =>
    sql`lower(concat_ws(' ', ${join(parts.map(({ id }) => column(id)))}) ${collation})`;
  const placeOf = (word: string, parts: typeof read): Sql => sql`strpos(${textOf(parts)}, lower(${word} ${collation}))`;
  const words = text.split(/\s+/).filter(Boolean);
  const order = named.map(({ id, type }) => sql`${column(id)} ${isText(type) ? alphabet : NOTHING}`);
  const similar = await db.textRows(sql`
    select ${columns} from (
      select * from (${recordsSql(pinned, read)}) records ${where(words.map((word) => sql`${placeOf(word, read)} > 0`))}
      limit ${MOST_RANKED}) matching
    order by ${words.length > 0 ? sql`${placeOf(words.join(' '), named)} <> 1,` : NOTHING} ${join(order)}, _place
    limit ${MOST_OFFERED + 1}`);

  const typed = readTyped(text, key, locale);
  const parsed = 'plain' in typed && words.length > 0 ? parseValue(typed.plain, key, timeZone) : undefined;
  const keys = parsed && 'value' in parsed ? [parsed.value] : [];
  const exact: TextRow[] =
    keys.length > 0
      ? await db.textRows(sql`select ${columns} from (${await recordsHavingSql(db, pinned, key, keys, read)}) found`)
      : [];
  const rows = [...exact, ...similar.filter(([value]) => value !== exact[0]?.[0])];
  const offers = rows.slice(0, MOST_OFFERED).map(([value, ...values]) => ({
    key: shown(key, value, model.system) ?? '',
    name: displayName(model, display, values),
  }));
  return { offers, hasMore: rows.length > MOST_OFFERED };
}
