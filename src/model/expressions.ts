import { checkTable } from '../engine/analysis/check-table.js';
import { recordScope } from '../engine/analysis/scope.js';
import type { Scope } from '../expression/scope.js';
import { fieldsOf, type Field, type ValuePath } from '../property-tab/declaration.js';
import { isTable, type Definitions, type ModelObject } from './definitions.js';
import type { Located } from './locate.js';

export interface Written {
  readonly text: string;
  readonly field: Field;
  readonly at: ValuePath;
}

/** The object with each of its expressions, in whatever field, put through `change`. */
export function mapExpressions({ type, object }: Located, change: (written: Written) => string): ModelObject {
  const changed = fieldsOf(type.declaration).flatMap((field) => {
    const value: unknown = Reflect.get(object, field.property) ?? null;
    if (value === null || !field.kind.mapExpressions) return [];
    return [
      [field.property, field.kind.mapExpressions(value, (text, at = []) => change({ text, field, at }))] as const,
    ];
  });
  return { ...object, ...Object.fromEntries(changed) };
}

export function expressionsIn(located: Located): Written[] {
  const found: Written[] = [];
  mapExpressions(located, (written) => (found.push(written), written.text));
  return found;
}

/** What the names in one of the object's expressions stand for. */
export function scopeOf(
  model: Definitions,
  { type, root, object }: Located,
  { field, at }: Written,
): Scope | undefined {
  const own = type.scope?.(model, object, field.property, at);
  if (own || !isTable(root)) return own;
  return checkTable(model, root).scopes.get(root) ?? recordScope(model, root, root.attributes.length);
}
