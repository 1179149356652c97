import { join, sql, type Sql } from '../../platform/sql.js';
import { NotFoundError } from '../../platform/user-error.js';
import { isNumber, isText, type ScalarType } from '../../platform/value-type.js';
import { checkCondition } from '../filter/check-condition.js';
import { filterSql, type BoundAttribute } from '../filter/filter-sql.js';
import { seenValue, type Field } from './fields.js';
import { readQuickFilter, readValues, type Test } from './quick-filter.js';
import type { Choices } from './screen.js';
import { isTime } from './shown.js';

/** Something that must be typed or put right before any record is shown. */
export interface Mark {
  readonly on: 'quickFilter' | 'prompt' | 'filter';
  /** The column's key, or the prompt's label. */
  readonly name?: string;
  readonly message: string;
  /** It is a prompt that has yet to be answered. */
  readonly asks?: boolean;
}

/** A condition, and the fields that it reads. One that reads an aggregate is a condition of groups. */
export interface Narrowing {
  readonly sql: Sql;
  readonly fields: readonly Field[];
}

export interface Narrowed {
  readonly narrowings: readonly Narrowing[];
  readonly marks: readonly Mark[];
}

const MOST_WORDS = 10;

/** The quick filters, exact conditions and search, which can name only the `fields` that the screen shows. */
export function narrow(
  fields: readonly Field[],
  { quickFilters = {}, conditions = [], search = '', hidden = [] }: Choices,
  { locale, isIndexed }: { locale: string; isIndexed: (field: Field) => boolean },
): Narrowed {
  const [narrowings, marks]: [Narrowing[], Mark[]] = [[], []];
  for (const [key, text] of Object.entries(quickFilters).filter(([, typed]) => typed.trim() !== '')) {
    const field = fieldWithKey(fields, key, 'filter');
    const value = { ...seenValue(field), isIndexed: !field.name && isIndexed(field) };
    const test = readQuickFilter(text, value.type, locale);
    if ('message' in test) marks.push({ on: 'quickFilter', name: key, message: `${field.label}: ${test.message}` });
    else narrowings.push({ sql: testSql(value, test), fields: [field] });
  }
  for (const { key, comparator, values, isDigested } of conditions) {
    const [field, test] = [fieldWithKey(fields, key, 'filter'), { comparator, values, ignoreCase: false }];
    const value: BoundAttribute = isDigested
      ? { sql: sql`md5(${field.value}::text)`, type: 'string' }
      : { sql: field.value, type: field.type.type, isIndexed: isIndexed(field) };
    const attribute = { ...field.attribute, type: value.type, name: field.label };
    const message = checkCondition({ ...test, attributeId: 0, expression: null }, attribute, locale);
    if (message) marks.push({ on: 'filter', message });
    else narrowings.push({ sql: testSql(value, test), fields: [field] });
  }
  const words = [...search.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);
  if (words.length > MOST_WORDS) marks.push({ on: 'filter', message: `Search for up to ${MOST_WORDS} words.` });
  const searched = searchedFields(fields).filter(({ key }) => !hidden.includes(key));
  for (const word of words.slice(0, MOST_WORDS)) {
    const tests = searched.flatMap((field) => searchSql(field, word, locale));
    narrowings.push({ sql: sql`(${join([false, ...tests], sql`) or (`)})`, fields: searched });
  }
  return { narrowings, marks };
}

export function fieldWithKey(fields: readonly Field[], wanted: string, use: string): Field {
  const field = fields.find(({ key }) => key === wanted);
  if (!field) throw new NotFoundError(`The attribute to ${use} by is not in this view.`);
  return field;
}

/** Searching a group's amounts would drop some of its records and so change its totals. */
function searchedFields(fields: readonly Field[]): Field[] {
  const summed = new Set(
    fields.flatMap((field) => (field.aggregate && isNumber(field.attribute.type) ? field.source.text : [])),
  );
  return fields.filter(({ aggregate, source }) => !aggregate && !summed.has(source.text));
}

function searchSql(field: Field, word: string, locale: string): Sql[] {
  const { type } = field.type;
  const holds = (text: Sql, part: string, ignoreCase: boolean): Sql =>
    testSql({ sql: text, type: 'string' }, { comparator: 'contains', values: [part], ignoreCase });
  const inName = field.name ? [holds(field.name, word, true)] : [];
  if (isText(type)) return [...inName, holds(field.value, word, true)];
  const values = type === 'trueFalse' && !/^(true|false)$/i.test(word) ? null : readValues([word], type, locale);
  const equal = Array.isArray(values) ? [equalsSql(field.value, type, values)] : [];
  if (isTime(field.type) && /^\d{4}(-\d\d)?$/.test(word))
    return [...inName, sql`starts_with(${field.value}::text, ${word})`];
  const isDigits = isNumber(type) && type !== 'float' && /^\d+$/.test(word) && field.attribute.id !== 0;
  return [...inName, ...(isDigits ? [holds(sql`${field.value}::text`, word, false)] : equal)];
}

function equalsSql(value: Sql, type: ScalarType, values: readonly string[]): Sql {
  return testSql({ sql: value, type }, { comparator: 'equals', values, ignoreCase: false });
}

function testSql(value: BoundAttribute, test: Test): Sql {
  return filterSql(
    { match: 'all', terms: [{ ...test, attributeId: 0, expression: null }] },
    { attribute: () => value, expression: () => ({ sql: sql`null`, type: 'null' }) },
  );
}
