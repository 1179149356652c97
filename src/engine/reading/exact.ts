import { createHash } from 'node:crypto';
import { isText } from '../../platform/value-type.js';
import type { Field } from './fields.js';
import type { ExactCondition } from './screen.js';

/** Proxies take addresses of about 8,000 characters, and one may hold several conditions. */
const LONGEST_ENCODED = 1500;

/** Picks out the records that have this value. */
export function having(field: Field, value: string | null): ExactCondition {
  return value === null ? { key: field.key, comparator: 'isNull', values: [] } : fitted(field, 'equals', [value]);
}

/** Picks out those that have a value, but none of these. */
export function havingOther(field: Field, values: readonly string[]): ExactCondition[] {
  return [fitted(field, 'notIn', values), { key: field.key, comparator: 'isNotNull', values: [] }];
}

function fitted({ key, type }: Field, comparator: 'equals' | 'notIn', values: readonly string[]): ExactCondition {
  if (!isText(type.type) || encodeURIComponent(JSON.stringify(values)).length <= LONGEST_ENCODED)
    return { key, comparator, values };
  return {
    key,
    comparator,
    isDigested: true,
    values: values.map((text) => createHash('md5').update(text).digest('hex')),
  };
}
