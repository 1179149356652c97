import { typesOf } from '../../expression/checked.js';
import { checkExpression, listOf, scalarType, type Type, writeText } from '../../expression/index.js';
import { commonType } from '../../expression/types.js';
import { sql, type Sql } from '../../platform/sql.js';
import type { ScalarType } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import { checkTable } from '../analysis/check-table.js';
import { passedAttributes } from '../analysis/pipe-attributes.js';
import { runScope } from '../analysis/scope.js';
import { auditAttributesOf } from '../changes/audit-attributes.js';
import { pullPipes, sourceAttributes, tableOf, UID, type Attribute, type Model, type Table } from '../model.js';
import { column } from '../storage/physical.js';
import { TEXT_LABELS, type Exporter } from './exporter.js';
import { isSound, textsOf, type ExporterText, type Slot } from './slots.js';

/** Far past the ids that objects are given. */
const FIRST_ID = { column: 999_980_000, slot: 999_990_000 };

const WIDEST_INTEGER = 38;

/** A slot whose value is computed with each record. */
export interface RecordSlot {
  readonly slot: Slot;
  readonly attribute: Attribute;
  /** Of the value, or of a list's elements. A template's attribute holds it as text. */
  readonly type: ScalarType;
  readonly isList: boolean;
}

/** A plain table that computes what an exporter sends: its columns, and then an attribute for each of its slots. */
export interface StandIn {
  readonly table: Table;
  readonly texts: readonly ExporterText[];
  readonly columns: readonly Attribute[];
  readonly slots: readonly RecordSlot[];
}

export function standInFor(model: Model, exporter: Exporter): StandIn {
  const checked = checkTable(model, exporter);
  const texts = textsOf(model, checked, exporter);
  const all = texts.flatMap(({ slots }) => slots).filter(({ isLate }) => !isLate);
  const hasVariables = Object.keys(checked.scopes.get(exporter)?.variables ?? {}).length > 0;
  const namesRecord = ({ expression }: Slot): boolean =>
    !isSound(expression, runScope(model)) || (hasVariables && expression.includes('$'));
  // A file's name is worked out once if it can be, so that there is a file even with no records.
  const slots = (exporter.exports === 'file' && !all.some(namesRecord) ? [] : all).map((slot, at) =>
    recordSlot(slot, FIRST_ID.slot + at),
  );
  const needsColumns = exporter.exports === 'file' || (exporter.exports === 'http' && !exporter.body);
  const own =
    exporter.attributes.length === 0 && needsColumns
      ? inputColumns(model, exporter)
      : exporter.attributes.map((each) => ({ ...each, local: each.local || exporter.exports === 'database' }));
  const attributes = [...own, ...slots.map(({ attribute }) => attribute)];
  const table: Table = {
    ...exporter,
    exports: undefined,
    storageType: 'inMemory',
    attributes: attributes.length > 0 ? attributes : [{ ...UID, id: FIRST_ID.column, local: true }],
  };
  return { table, texts, columns: own.filter(({ local }) => !local), slots };
}

/** Those that Millrace generates go out only where the pipe names them. */
function inputColumns(model: Model, exporter: Exporter): Attribute[] {
  const [pipe] = pullPipes(exporter);
  if (!pipe) return [];
  const audited = [...auditAttributesOf(tableOf(model, pipe.sourceId)).keys()];
  const generated = [UID, ...audited].map(({ id }) => id);
  return passedAttributes(pipe, sourceAttributes(model, pipe))
    .filter(({ columnId }) => !generated.includes(columnId) || pipe.attributes.length > 0)
    .map(({ name, type, precision }, at) => ({
      ...UID,
      ...{ id: FIRST_ID.column + at, name, type, precision },
      expression: `${pipe.name}.${writeText(name)}`,
    }));
}

function recordSlot(slot: Slot, id: number): RecordSlot {
  const { property, expression, scope, checked } = slot;
  const [value, variable] = [`(${expression}\n)`, `$slot${id}`];
  const name = `${quoted(expression.trim())} in ${TEXT_LABELS[property]}`;
  const text = (written: string): Attribute => ({ ...UID, id, name, type: 'bigstring', expression: written });
  if (checked.expression?.use.as === 'list') {
    const type = scalarOf(listOf(checked.expression.root).type);
    const element = `ifNull(${variable}, "-", "+" + replace(replace(${exactText(variable, type)}, "%", "%25"), ",", "%2C"))`;
    return {
      slot,
      type,
      isList: true,
      attribute: text(`listToString(forEach(${variable}, ${value}, ${element}), ",")`),
    };
  }
  const natural = checkExpression(expression, scope, { as: 'value' }).expression;
  const found = natural ? commonType(typesOf(natural.root)) : 'mixed';
  const type = found === 'mixed' ? 'bigstring' : scalarOf(found);
  const isTyped = property === 'statement' && natural;
  const attribute = isTyped
    ? { ...text(expression), type, precision: found === 'wideInteger' ? WIDEST_INTEGER : null }
    : text(`ifNull(${variable} = ${value}, _NULL, "" + ${variable})`);
  return { slot, type, isList: false, attribute };
}

function scalarOf(type: Type): ScalarType {
  const scalar = scalarType(type);
  return scalar === 'null' || scalar === 'string' ? 'bigstring' : scalar;
}

function exactText(variable: string, type: ScalarType): string {
  if (type === 'date') return `toString(${variable}, "yyyy-MM-dd")`;
  return type === 'datetime' ? `toString(${variable}, "yyyy-MM-dd HH:mm:ss.SSSSSSZ")` : `"" + ${variable}`;
}

/** An attribute holds one value, so a list is stored packed into text. This gives it as a JSON array of texts. */
export function parameterSql({ attribute, type, isList }: RecordSlot): Sql {
  if (!isList) return column(attribute.id);
  const text = sql`replace(replace(substr(nullif(item, '-'), 2), '%2C', ','), '%25', '%')`;
  return sql`to_json(array(select ${type === 'datetime' ? sql`${text}::timestamptz::text` : text}
    from unnest(string_to_array(${column(attribute.id)}, ',')) item))`;
}
