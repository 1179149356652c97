import type { TextRow } from '../platform/database/database.js';
import { findNamed } from '../platform/names.js';
import { isText } from '../platform/value-type.js';
import { quoted } from '../platform/wording.js';
import { AUDIT_ATTRIBUTES } from './changes/audit-attributes.js';
import type { Column } from './model.js';

const VALUES_SHOWN = 40;

/** For a message: `Code = "A", Rate = 10`. */
export function describeRecord(attributes: readonly Column[], values: TextRow): string {
  const shown = attributes.slice(0, VALUES_SHOWN).flatMap(({ name, type }, position) => {
    const value = values[position] ?? null;
    if (value === null && findNamed(AUDIT_ATTRIBUTES, name)) return [];
    if (value !== null && type === 'trueFalse') return `${name} = ${String(value === 't')}`;
    return `${name} = ${value !== null && isText(type) ? quoted(value) : (value ?? 'null')}`;
  });
  return shown.join(', ');
}
