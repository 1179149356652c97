import { sql, type Sql } from '../../platform/sql.js';
import { isNumber, type ValueType } from '../../platform/value-type.js';
import { having } from './exact.js';
import type { Field } from './fields.js';
import type { Reading } from './reading.js';
import type { ExactCondition } from './screen.js';
import { isTime } from './shown.js';

export interface Bar {
  /** The value; or with `until`, the least of a span. Written as it is stored, but a span of times is of days. */
  readonly value: string;
  readonly until?: string;
  /** What a foreign key is shown as. */
  readonly name?: string | null;
  readonly count: number;
  readonly conditions: readonly ExactCondition[];
}

/** What a column holds, over all the screen's rows. */
export interface Profile {
  readonly rows: number;
  readonly nulls: number;
  readonly distinct: number;
  readonly least: string | null;
  readonly greatest: string | null;
  /** Spans, for numbers and times that have many values; otherwise the commonest values. */
  readonly bars: readonly Bar[];
  readonly hasSpans: boolean;
}

const BARS = 12;
/** Spans are worked out in floats, which are exact only so far. */
const [LARGEST_SPANNED, FINEST_STEP] = [1e15, 1e-12];
const DAY_MS = 86_400_000;

type Commonest = [value: string, name: string | null, count: number][];

export async function readProfile(reading: Reading, field: Field): Promise<Profile> {
  const { key, type, name } = field;
  const rows = reading.rowsWith([field]);
  const ordered = reading.collated(sql`value`, type);
  const text = sql`(${reading.stored(sql`value`, type)})::text`;
  const end = (way: Sql): Sql =>
    sql`(select ${text} from (select value from known order by ${ordered} ${way} limit 1) one)`;
  const [[all, nulls, distinct, least = null, greatest = null, commonest] = []] = await reading.remembered(sql`
    with counts as materialized (select ${field.value} as value, ${name ?? sql`null::text`} as name, count(*) as n from (${rows}) shown group by 1, 2),
      known as not materialized (select * from counts where value is not null)
    select coalesce(sum(n), 0), coalesce(sum(n) filter (where value is null), 0), count(value), ${end(sql`asc`)}, ${end(sql`desc`)},
      (select json_agg(json_build_array(${text}, name, n) order by n desc, ${ordered})
        from (select * from known order by n desc, ${ordered} limit ${BARS}) commonest)
    from counts`);
  const isMany = Number(distinct) > BARS && !field.refersTo && least !== null && greatest !== null;
  const span = isMany ? spanOf(field.value, type, least, greatest) : null;
  const spans =
    span &&
    (await reading.remembered(sql`
      select start, start + ${span.step}, n from (
        select ${span.start} as start, count(*) as n from (${rows}) shown where ${field.value} is not null group by 1
      ) spans order by 1`));
  const bars = spans
    ? spans.map(([start, end, count]): Bar => {
        const [value = '', until = ''] = [start, end].map((each) => each?.split(' ')[0]);
        const conditions = [
          { key, comparator: 'greaterThanOrEqual', values: [value] },
          { key, comparator: 'lessThan', values: [until] },
        ] as const;
        return { value, until, count: Number(count), conditions };
      })
    : (JSON.parse(commonest ?? '[]') as Commonest).map(([value, shownAs, count]): Bar => ({
        value,
        name: shownAs,
        count,
        conditions: [having(field, value)],
      }));
  return {
    rows: Number(all),
    nulls: Number(nulls),
    distinct: Number(distinct),
    least,
    greatest,
    bars,
    hasSpans: !!spans,
  };
}

/** About a dozen spans that begin at round values. */
function spanOf(value: Sql, type: ValueType, least: string, greatest: string): { start: Sql; step: Sql } | null {
  if (isTime(type)) {
    const days = (Date.parse(greatest.slice(0, 10)) - Date.parse(least.slice(0, 10))) / DAY_MS;
    const units = [
      ['day', 1],
      ['week', 7],
      ['month', 31],
      ['year', 366],
      ['decade', 3653],
    ] as const;
    const [unit] = units.find(([, length]) => days / length <= 2 * BARS) ?? ['century'];
    return { start: sql`date_trunc(${unit}, ${value}::timestamp)`, step: sql`${`1 ${unit}`}::interval` };
  }
  const [low, high] = [Number(least), Number(greatest)];
  const [rough, largest] = [(high - low) / BARS, Math.max(-low, high)];
  if (!isNumber(type.type) || !(largest < LARGEST_SPANNED) || rough < largest * FINEST_STEP) return null;
  const power = Math.floor(Math.log10(rough));
  const step = sql`${`${[1, 2, 5].find((times) => times * 10 ** power >= rough) ?? 10}e${power}`}::numeric`;
  return { start: sql`trim_scale(floor(${value}::numeric / ${step}) * ${step})`, step };
}
