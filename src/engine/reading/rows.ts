import type { TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { stampOf } from '../changes/change.js';
import { overwrittenSql } from '../as-of/past-pin.js';
import { isAudited } from '../changes/editable.js';
import { UID } from '../model.js';
import { displayNames, readTargets, type Target } from '../relations/targets.js';
import { column } from '../storage/physical.js';
import { isSupersededSql } from '../storage/records.js';
import type { Field } from './fields.js';
import { isMarkerSql } from './history.js';
import { refuseIfOvertaken } from './overtaken.js';
import type { Reading } from './reading.js';
import type { Rules } from './rules.js';
import type { FormattingRule } from './screen.js';

/** A record, or a group, as a screen shows it. */
export interface Row {
  readonly place: number;
  /** Zero for a group, which also has no `uid`. */
  readonly version: number;
  /** Only for a user who may change records in place. */
  readonly stamp?: number;
  readonly uid: string;
  /** Only with history can it be other than active. */
  readonly state: 'active' | 'superseded' | 'marker';
  /** It has been changed in place since the moment that is shown. */
  readonly isOverwritten?: boolean;
  /** One for each of the reading's `shown` fields. */
  readonly values: TextRow;
  /** Likewise: the record that a foreign key refers to, where there is one. */
  readonly names: readonly (Target | undefined)[];
  /** The formatting rules that hold for it. */
  readonly styles: readonly FormattingRule[];
}

export type BareRow = Omit<Row, 'names' | 'styles'> & { readonly ruled: TextRow };

/** The stored `records`, each with its own values. Those of related tables are found afterwards, by key. */
export async function readRecords(reading: Reading, rules: Rules, records: Sql): Promise<BareRow[]> {
  const { pinned, shown, table, selection, context } = reading;
  const stamps = !isAudited(table) && context.actor.privileges.includes('edit');
  const ids = [
    ...new Set([
      ...(stamps ? selection.attributes.map(({ id }) => id) : []),
      UID.id,
      ...shown.map(({ link, attribute }) => (link?.foreignKey ?? attribute).id),
      ...rules.attributes.map(({ id }) => id),
    ]),
  ];
  const state = pinned.history
    ? sql`(select case when ${isMarkerSql(pinned, sql`_version`)} then 'marker'
        when ${isSupersededSql(pinned, sql`_version`)} then 'superseded' else 'active' end)`
    : 'active';
  const { past } = selection;
  const isOverwritten = past?.overwritten ? sql`_version in (${overwrittenSql(pinned, past)})` : false;
  const found = await context.db
    .textRows(
      sql`select ${join([...ids.map(column), sql`_place, _version`, state, isOverwritten])} from (${records}) page`,
    )
    .catch(refuseIfOvertaken);
  const shownAt = shown.map(({ link, attribute }) => ids.indexOf((link?.foreignKey ?? attribute).id));
  const [ruledAt, uidAt] = [rules.attributes.map(({ id }) => ids.indexOf(id)), ids.indexOf(UID.id)];
  const rows = found.map((row) => ({
    place: Number(row[ids.length]),
    version: Number(row[ids.length + 1]),
    state: row[ids.length + 2] as Row['state'],
    isOverwritten: row[ids.length + 3] === 't',
    stamp: stamps ? stampOf(row.slice(0, selection.attributes.length)) : undefined,
    uid: row[uidAt] ?? '',
    values: shownAt.map((at) => row[at] ?? null),
    ruled: ruledAt.map((at) => row[at] ?? null),
  }));
  await followLinks(reading, rows);
  return rows;
}

/** Replaces each foreign key that stands in for a related table's attribute. */
async function followLinks({ shown, context }: Reading, rows: readonly BareRow[]): Promise<void> {
  for (const link of new Set(shown.flatMap((field) => field.link ?? []))) {
    const columns = shown.flatMap((field, at) => (field.link === link ? { at, id: field.attribute.id } : []));
    const keys = rows.map(({ values }) => values[columns[0]?.at ?? 0]);
    const { records } = await readTargets(
      context,
      link,
      keys,
      columns.map(({ id }) => id),
    );
    rows.forEach(({ values }, row) => {
      const key = keys[row];
      const related = key == null ? undefined : records.get(key);
      columns.forEach(({ at }, position) => (values[at] = related?.[position] ?? null));
    });
  }
}

/** Grouping reads every record, so this many groups are kept from each pass. */
const GROUPS_KEPT = 1000;

/** Up to `count` groups from the one at `offset`, and how many there are in all. */
export async function readGroups(
  reading: Reading,
  rules: Rules,
  offset: number,
  count: number,
): Promise<{ rows: BareRow[]; total: number }> {
  const { fields, shown } = reading;
  const start = offset - (offset % GROUPS_KEPT);
  const found = await reading.remembered(sql`
    select ${join(fields.map(({ value, type }, at) => sql`${reading.stored(value, type)} as ${column(-at - 1)}`))}, _place, count(*) over ()
    from (${reading.rows}) grouped order by ${reading.order} offset ${start} limit ${GROUPS_KEPT + count}`);
  const valueOf = (row: TextRow, field: Field | undefined): string | null =>
    (field && row[fields.indexOf(field)]) ?? null;
  const ruled = rules.attributes.map(({ id }) => fields.find(({ attribute }) => attribute.id === id));
  const rows = found.slice(offset - start, offset - start + count).map((row) => ({
    ...{ place: Number(row[fields.length]), version: 0, uid: '', state: 'active' as const },
    values: shown.map((field) => valueOf(row, field)),
    ruled: ruled.map((field) => valueOf(row, field)),
  }));
  return { rows, total: Number(found[0]?.[fields.length + 1] ?? 0) };
}

/** Adds the Display Names and the styles. */
export async function finishRows(reading: Reading, rules: Rules, rows: readonly BareRow[]): Promise<Row[]> {
  const { context, model, shown } = reading;
  const styles = await rules.holding(rows.map(({ ruled }) => ruled));
  const targets: (Map<string, Target> | undefined)[] = [];
  for (const [at, { refersTo }] of shown.entries()) {
    if (refersTo)
      targets[at] = await displayNames(
        context,
        model,
        refersTo,
        rows.map(({ values }) => values[at]),
      );
  }
  return rows.map(({ place, version, stamp, uid, state, isOverwritten, values }, row) => ({
    place,
    version,
    stamp,
    uid,
    state,
    isOverwritten,
    values,
    names: targets.map((byKey, at) => (values[at] == null ? undefined : byKey?.get(values[at]))),
    styles: styles[row] ?? [],
  }));
}
