import { parseValue } from '../../formats/parse-value.js';
import type { Context } from '../../platform/context.js';
import type { Database, TextRow } from '../../platform/database/database.js';
import { join, sql, type Sql } from '../../platform/sql.js';
import { isText } from '../../platform/value-type.js';
import { asStored } from '../analysis/time-zone.js';
import type { Attribute, Table } from '../model.js';
import { shown } from '../reading/shown.js';
import { readVersions } from '../reading/versions.js';
import { column } from '../storage/physical.js';
import type { StoredTable } from '../storage/stored-table.js';
import { auditAttributesOf, type AuditName } from './audit-attributes.js';
import type { Change, Objection, Values } from './change.js';
import { changesValue, type Draft, type Editing } from './draft.js';
import { fixedAttributes, whyFixedRecords, whyNoInserts } from './editable.js';
import { fileObjections } from './file-references.js';
import { generateKeys, numberedAttributes } from './generate-keys.js';
import { attributeColumns, listedSql, TRUTH, WHOLE } from './listed.js';
import {
  describeRuleFailure,
  fillRecords,
  RuleError,
  ruledAttributes,
  ruleFailures,
  soundRules,
  type RuleFailure,
} from './rules.js';
import { explainStale, isStale } from './stale.js';
import { keyObjections } from './unique-key.js';

/** Stands for the command line's administrator, who has no account. */
const BUILT_IN_ID = 0;

/** With any objection, the drafts serve only to name its record. Without, they are those that change something. */
export interface Prepared {
  readonly drafts: readonly Draft[];
  readonly objections: readonly Objection[];
}

/** Works out the records that a table's changes would leave, and holds them to its rules. No record is written. */
export async function prepare(
  context: Context,
  editing: Editing,
  stored: StoredTable,
  changes: readonly Change[],
): Promise<Prepared> {
  const { db } = context;
  const { drafts, objections } = await draft(db, editing, changes);
  if (objections.length === 0) objections.push(...(await fillKeys(db, editing, stored, drafts)));
  if (objections.length > 0) return { drafts, objections };
  try {
    await fill(context, editing, drafts);
    const effective = drafts.filter((each) => isEffective(editing, each));
    objections.push(...(await ruleObjections(context, editing, effective)));
    objections.push(...(await keyObjections(db, editing, effective)));
    objections.push(...(await fileObjections(db, editing, effective)));
    return { drafts: effective, objections };
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    return { drafts, objections: error.failures.map((failure) => objectionTo(editing, failure)) };
  }
}

async function draft(
  db: Database,
  editing: Editing,
  changes: readonly Change[],
): Promise<{ drafts: Draft[]; objections: Objection[] }> {
  const { table, attributes, pinned } = editing;
  const versions = changes.flatMap((change) => ('version' in change ? change.version : []));
  const found = await readVersions(db, pinned, attributes, versions);
  const enter = entering(editing);
  const [objections, taken] = [[] as Objection[], new Set<number>()];
  const stale: Parameters<typeof explainStale>[2][number][] = [];
  const drafts = changes.map((change, index): Draft => {
    const old = ('version' in change && found.get(change.version)) || null;
    if ('version' in change && isStale(editing, change, old ?? undefined)) stale.push({ index, change });
    const isTwice = old && taken.has(old.version);
    const message = isTwice ? 'This record is changed twice in one save.' : whyNotAllowed(table, change);
    if (message) objections.push({ index, attributeId: null, message });
    if (old) taken.add(old.version);
    const made = { index, change, old, values: old ? [...old.values] : attributes.map(() => null) };
    objections.push(...enter(made));
    return made;
  });
  if (stale.length > 0)
    objections.push(...(await explainStale(db, editing, stale)).map((each) => ({ ...each, isStale: true })));
  return { drafts, objections };
}

function whyNotAllowed(table: Table, change: Change): string | null {
  if (change.action === 'insert') return change.describesFile ? null : whyNoInserts(table);
  return change.action === 'delete' ? whyFixedRecords(table) : null;
}

/** Gives a function that puts what was typed, and the audit attributes, into a draft. */
function entering(editing: Editing): (made: Draft) => Objection[] {
  const { model, table, attributes, actor, time } = editing;
  const fixed = fixedAttributes(model, table);
  const audited = [...auditAttributesOf(table)];
  const stamps = new Map<Change['action'], Parsed[]>();
  const stampsOf = (action: Change['action']): Parsed[] => {
    const texts: Record<AuditName, string | null> = {
      UpdateAction: action.toUpperCase(),
      UpdatedByName: actor.name,
      UpdatedByID: String(actor.id ?? BUILT_IN_ID),
      UpdatedTime: time,
    };
    return audited.map(([attribute, name]) => parsed(editing, attribute, texts[name]));
  };
  return (made) => {
    const { index, change } = made;
    const stamped = stamps.get(change.action) ?? stampsOf(change.action);
    stamps.set(change.action, stamped);
    const typed: Values = change.action === 'delete' ? new Map() : change.values;
    const fillsAll = change.action === 'insert' && change.describesFile;
    return [
      ...[...typed].flatMap(([attributeId, text]) => {
        const attribute = attributes.find(({ id }) => id === attributeId);
        if (attribute && (fillsAll || !fixed.has(attributeId)))
          return put(editing, made, parsed(editing, attribute, text));
        return { index, attributeId, message: fixed.get(attributeId) ?? 'That attribute has been deleted meanwhile.' };
      }),
      ...stamped.flatMap((stamp) => put(editing, made, stamp)),
    ];
  };
}

type Parsed = { readonly attribute: Attribute } & ({ readonly value: string | null } | { readonly message: string });

function parsed({ model }: Editing, attribute: Attribute, text: string | null): Parsed {
  const result = text === null ? { value: null } : parseValue(text, attribute, model.system.timeZone);
  return 'reason' in result
    ? { attribute, message: describeRuleFailure({ attribute, value: text, reason: result.reason }) }
    : { attribute, value: result.value };
}

function put({ attributes }: Editing, made: Draft, given: Parsed): Objection[] {
  if ('message' in given) return [{ index: made.index, attributeId: given.attribute.id, message: given.message }];
  made.values[attributes.indexOf(given.attribute)] = given.value;
  return [];
}

async function fillKeys(
  db: Database,
  editing: Editing,
  stored: StoredTable,
  drafts: readonly Draft[],
): Promise<Objection[]> {
  const { model, table, attributes } = editing;
  const objections: Objection[][] = [];
  for (const key of numberedAttributes(table, soundRules(model, table))) {
    const at = attributes.indexOf(key);
    const keyless = drafts.filter(({ old, values }) => !old && values[at] === null);
    if (keyless.length === 0) continue;
    const typed = drafts.flatMap(({ values }) => values[at] ?? []);
    const keys = await generateKeys(db, table, stored, key, { count: keyless.length, typed });
    objections.push(
      keyless.flatMap((made, position) => put(editing, made, parsed(editing, key, keys[position] ?? null))),
    );
  }
  return objections.flat();
}

/** It also leaves each value as PostgreSQL writes it, so that old and new can be compared. */
async function fill(context: Context, editing: Editing, drafts: readonly Draft[]): Promise<void> {
  const living = drafts.filter(({ change }) => change.action !== 'delete');
  const { formulas, defaults } = soundRules(editing.model, editing.table);
  const isComplete = (made: Draft): boolean =>
    formulas.size === 0 && (made.old !== null || defaults.size === 0) && isAsStored(editing, made);
  if (living.every(isComplete)) return;
  const stored = editing.attributes.map((each) => asStored(column(each.id), each, editing.model.system.timeZone));
  const rows: TextRow[] = await fillRecords(context, editing.model, editing.table, {
    records: draftsSql(editing, living),
    isNew: sql`_is_new`,
    perform: (db, statement) =>
      db.textRows(sql`select ${join([sql`_position`, ...stored])} from (${statement}) filled`),
  });
  for (const [index, ...values] of rows) drafts[Number(index)]?.values.splice(0, values.length, ...values);
}

/** Numbers, days and truth values that PostgreSQL would write just so. */
const AS_STORED: Partial<Record<Attribute['type'], RegExp>> = {
  integer: /^(0|-?[1-9]\d*)$/,
  decimal: /^(?!-[0.]+$)-?(0|[1-9]\d*)(\.\d+)?$/,
  date: /^\d{4}-\d\d-\d\d$/,
  trueFalse: /^[tf]$/,
};

function isAsStored({ attributes }: Editing, { change, values }: Draft): boolean {
  return attributes.every(({ id, type }, at) => {
    const value = change.action !== 'delete' && change.values.has(id) ? values[at] : null;
    return value == null || isText(type) || AS_STORED[type]?.test(value);
  });
}

function isEffective({ attributes }: Editing, made: Draft): boolean {
  const { change } = made;
  return change.action !== 'update' || attributes.some(({ id }, at) => change.values.has(id) && changesValue(made, at));
}

/** A comment is not refused for what a run left in the record's other attributes. */
export function isKeptOnly({ attributes }: Editing, made: Draft): boolean {
  const { change } = made;
  return (
    change.action === 'update' &&
    attributes.every(({ id, kept }, at) => kept || !change.values.has(id) || !changesValue(made, at))
  );
}

async function ruleObjections(context: Context, editing: Editing, drafts: readonly Draft[]): Promise<Objection[]> {
  const { model, table } = editing;
  const living = drafts.filter(({ change }) => change.action !== 'delete');
  if (living.length === 0 || ruledAttributes(model, table).length === 0) return [];
  const holding = ({ kept }: Attribute): Sql => sql`(${kept} or not _is_kept_only)`;
  const failures = await ruleFailures(context, model, table, draftsSql(editing, living), undefined, holding);
  return failures.map((failure) => objectionTo(editing, failure));
}

function objectionTo({ model }: Editing, { position, attribute, value, reason }: RuleFailure): Objection {
  const message = describeRuleFailure({ attribute, reason, value: shown(attribute, value, model.system) });
  return { index: position, attributeId: attribute.id, message };
}

function draftsSql(editing: Editing, drafts: readonly Draft[]): Sql {
  return listedSql(drafts, [
    { name: '_position', type: WHOLE, of: ({ index }) => index },
    { name: '_is_new', type: TRUTH, of: ({ old }) => !old },
    { name: '_is_kept_only', type: TRUTH, of: (made) => isKeptOnly(editing, made) },
    ...attributeColumns(editing.attributes),
  ]);
}
