import { Variables } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import type { Database } from '../../platform/database/database.js';
import { identifier, join, NOTHING, sql, type Sql } from '../../platform/sql.js';
import { columnType, storageType } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import { inTimeZone } from '../analysis/time-zone.js';
import { byId, storedAttributes, type Attribute, type Model, type Table } from '../model.js';
import { ProblemsError } from '../problem.js';
import { column, columnName, newSegmentId, segmentTable } from '../storage/physical.js';
import { auditAttributesOf } from './audit-attributes.js';
import { checkRules, type Rules } from './check-rules.js';
import { drawnKey, nextKeySql } from './generate-keys.js';
import { withRules, type RuleFailure, type RuleStatement, type RuleWork } from './rule-statement.js';

export { describeRuleFailure, RuleError, type RuleFailure } from './rule-statement.js';

export const FAILURES_SHOWN = 100;
const CHOICES_SHOWN = 10;

/** The table's rules. While one of them has an error, nothing can be held to them. */
export function soundRules(model: Model, table: Table): Rules {
  const rules = checkRules(model, table);
  if (rules.findings.length === 0) return rules;
  const problems = rules.findings.map((finding) => ({ tableId: table.id, ...finding }));
  throw new ProblemsError(`${table.name} takes no records until its errors are corrected.`, problems, () => table);
}

/** Whether the attribute gets a value without being given one, so that a file may leave it out. */
export function isSupplied(model: Model, table: Table, attribute: Attribute): boolean {
  const rules = checkRules(model, table);
  const own = byId(table.attributes, attribute.id);
  return (
    own.kept ||
    rules.formulas.has(own) ||
    rules.defaults.has(own) ||
    own === drawnKey(table, rules) ||
    auditAttributesOf(table).has(own)
  );
}

export interface Filling<T> {
  /** Gives `_position` and a column for each stored attribute. */
  readonly records: Sql;
  /** Which of them are new, and so take Defaults. */
  readonly isNew: Sql;
  /** Further columns to pass on. */
  readonly others?: readonly string[];
  /** The statement gives `_position`, the `others`, and the stored attributes in their order. It may run in the system's time zone. */
  perform(db: Database, statement: Sql): Promise<T>;
}

/** Applies the Defaults, and computes the attributes whose expressions use only `_out`. */
export function fillRecords<T>(context: Context, model: Model, table: Table, filling: Filling<T>): Promise<T> {
  const { formulas, defaults } = soundRules(model, table);
  const plan = (statement: RuleStatement): Sql => {
    const variables = Variables.of([...formulas.values(), ...defaults.values()]);
    const isNew = statement.given(filling.isNew);
    for (const attribute of table.attributes) {
      const [formula, fallback, given] = [formulas.get(attribute), defaults.get(attribute), statement.value(attribute)];
      if (formula) statement.set(attribute, statement.emit(attribute, formula, variables));
      if (!fallback) continue;
      const own = attribute.defaultExpression === null ? variables : undefined;
      const value = statement.emit(attribute, fallback, own, sql`${isNew} and ${given} is null`);
      statement.set(attribute, sql`coalesce(${given}, ${value})`);
    }
    const selected = [
      sql`_position`,
      ...(filling.others ?? []).map((name) => sql`${statement.given(identifier(name))} as ${identifier(name)}`),
      ...storedAttributes(table).map(
        (each) => sql`${statement.value(each)}::${columnType(each)} as ${column(each.id)}`,
      ),
    ];
    return statement.write((below) => sql`select ${join(selected)} from ${below}`);
  };
  const expressions = [...formulas.values(), ...defaults.values()];
  return withZonedRules(context, model, { ...filling, table, expressions, plan });
}

/** The system's time zone says what `today()` is, and what day a Datetime falls on. */
function withZonedRules<T>(context: Context, { system }: Model, work: RuleWork<T>): Promise<T> {
  if (system.timeZone === 'UTC' || work.expressions.length === 0) return withRules(context, work);
  return inTimeZone(context.db, system.timeZone, (db) => withRules({ ...context, db }, work));
}

/** Fills an import's records, and gives the segment that then holds them. One with a `_version` is not new. */
export async function fillSegment(context: Context, model: Model, table: Table, segmentId: number): Promise<number> {
  const rules = soundRules(model, table);
  const key = drawnKey(table, rules);
  if (rules.formulas.size + rules.defaults.size === 0 && !key) return segmentId;
  const segment = segmentTable(segmentId);
  const { names } = await context.db.row<{ names: string[] }>(sql`
    select array_agg(attname::text) as names from pg_attribute
    where attrelid = ${segment.text}::regclass and attnum > 0 and not attisdropped`);
  const values = storedAttributes(table).map((each) => {
    const given = names.includes(columnName(each.id)) ? column(each.id) : sql`null::${columnType(each)}`;
    return sql`${each === key ? sql`coalesce(${given}, ${nextKeySql(table)})` : given} as ${column(each.id)}`;
  });
  const own = new Set(storedAttributes(table).map(({ id }) => columnName(id)));
  const rest = names.filter((name) => !own.has(name)).map((name) => identifier(name));
  const filledId = await newSegmentId(context.db);
  await fillRecords(context, model, table, {
    records: sql`select ${join([...rest, ...values])} from ${segment} ${key ? sql`order by _position` : NOTHING}`,
    isNew: names.includes('_version') ? sql`_version is null` : sql`true`,
    others: names.filter((name) => name.startsWith('_') && name !== '_position'),
    perform: (db, filled) =>
      db.execute(sql`create table ${segmentTable(filledId)} as ${filled}; drop table ${segment}`),
  });
  return filledId;
}

/** Which records an attribute's rules are held on, as a condition on the records' own columns. */
export type Holding = (attribute: Attribute) => Sql;

/** A Kept value that a file leaves empty is carried in afterwards. */
const ON_IMPORT: Holding = ({ id, kept }) => (kept ? sql`${column(id)} is not null` : sql`true`);

/**
 * Where Mandatory, Choices and the Validation Expressions refuse the `records`, which have `_position` and a column for
 * each stored attribute. It gives the first `limit` failures by position, or with null all of them.
 */
export async function ruleFailures(
  context: Context,
  model: Model,
  table: Table,
  records: Sql,
  limit: number | null = FAILURES_SHOWN,
  holding = ON_IMPORT,
): Promise<RuleFailure[]> {
  const rules = soundRules(model, table);
  const ruled = ruledAttributes(model, table);
  if (ruled.length === 0) return [];
  const plan = (statement: RuleStatement): Sql => {
    const reasons = ruled.map((each) => reasonSql(statement, rules, each, statement.given(holding(each))));
    const verdicts = ruled.map((each, at) => sql`(${at}, ${statement.value(each)}::text, ${reasons[at] ?? null})`);
    return statement.write(
      (below) => sql`select _position, at, value, reason
        from (select * from ${below} where coalesce(${join(reasons)}) is not null order by _position limit ${limit}) failing,
          lateral (values ${join(verdicts)}) verdict (at, value, reason)
        where reason is not null order by _position, at limit ${limit}`,
    );
  };
  const expressions = [...rules.validations.values()].map(({ test }) => test);
  const rows = await withZonedRules(context, model, {
    table,
    records,
    expressions,
    plan,
    perform: (db, all) => db.textRows(all),
  });
  return rows.map(([position, at, value = null, reason]) => ({
    position: Number(position),
    attribute: ruled[Number(at)] as Attribute,
    value,
    reason: reason ?? '',
  }));
}

/** Null for a value that passes. */
function reasonSql(statement: RuleStatement, rules: Rules, attribute: Attribute, holds: Sql): Sql {
  const value = statement.value(attribute);
  const arms = [sql`when not ${holds} then null::text`];
  if (attribute.mandatory) arms.push(sql`when ${value} is null then 'is mandatory, but has no value'`);
  const choices = rules.choices.get(attribute);
  if (choices) {
    const listed = attribute.choices.slice(0, CHOICES_SHOWN).map(quoted).join(', ');
    const reason = `is not one of its Choices: ${listed}${choices.length > CHOICES_SHOWN ? ' and others' : ''}`;
    arms.push(sql`when ${value} <> all (array[${join(choices)}]::${storageType(attribute)}[]) then ${reason}`);
  }
  const { test, message } = rules.validations.get(attribute) ?? {};
  if (test) {
    const variables = Variables.of(message ? [test, message] : [test]);
    const passes = statement.emit(attribute, test, variables, holds);
    const said = message && statement.emit(attribute, message, variables, holds);
    arms.push(
      said ? sql`when ${said} is not null then 'is refused: ' || ${said}` : NOTHING,
      sql`when not ${passes} then ${`fails its Validation Expression, ${quoted(attribute.validationExpression ?? '')}`}`,
    );
  }
  return sql`case ${join(arms, sql` `)} end`;
}

export function ruledAttributes(model: Model, table: Table): Attribute[] {
  const { choices, validations } = soundRules(model, table);
  return storedAttributes(table).filter((each) => each.mandatory || choices.has(each) || validations.has(each));
}
