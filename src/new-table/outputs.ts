import type { Attribute, Table } from '../engine/model.js';
import { attributeReference } from '../expression/index.js';
import { MAX_NAME_LENGTH, nameKey } from '../platform/names.js';
import type { ValueType } from '../platform/value-type.js';
import type { Document } from '../property-tab/declaration.js';
import type { Pair } from './pairs.js';
import { ownAttributes } from './questions.js';

const WIDEST_INTEGER = 38;

export function ref(pipe: string, { name }: { readonly name: string }): string {
  return attributeReference(pipe, name);
}

/** The source's limits are left behind: they would round or refuse a total, or values that it allows later. */
export function typeOf({ type, precision }: ValueType): ValueType {
  return precision ? { type, precision: WIDEST_INTEGER } : { type };
}

/** A type that holds the values of both. */
export function widerOf([left, right]: Pair): ValueType {
  const wider = (['bigstring', 'string', 'float', 'decimal', 'datetime'] as const).find((type) =>
    [left.type, right.type].includes(type),
  );
  return wider ? { type: wider } : typeOf(left.precision ? left : right);
}

/** `name`, or else `name 2` and so on, cut to the length that a name may have. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const suffix = number === 1 ? '' : ` ${number}`;
    const cut = name.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/\p{Surrogate}$/u, '');
    if (!isTaken(cut.trim() + suffix)) return cut.trim() + suffix;
  }
}

/** The attributes of the table being built, each under a name of its own. */
export class Outputs {
  readonly attributes: Document[] = [];
  private readonly taken = new Set<string>();

  /** The expression may be made from the name that the attribute ends up with. */
  add(
    wanted: string,
    type: ValueType,
    expression: string | ((own: { name: string }) => string) | undefined,
    more: Document = {},
  ): { name: string } {
    const name = freeName(wanted, (each) => this.taken.has(nameKey(each)));
    this.taken.add(nameKey(name));
    const text = typeof expression === 'function' ? expression({ name }) : expression;
    this.attributes.push({ name, ...type, expression: text, ...more });
    return { name };
  }

  /** One whose name is taken gets its table's name in front. */
  copy(pipe: string, table: Table, attributes: readonly Attribute[] = ownAttributes(table)): this {
    for (const attribute of attributes) {
      const name = this.taken.has(nameKey(attribute.name)) ? `${table.name} ${attribute.name}` : attribute.name;
      this.add(name, typeOf(attribute), ref(pipe, attribute));
    }
    return this;
  }

  keys(attributes: readonly Attribute[]): this {
    for (const [at, key] of attributes.entries()) this.add(key.name, typeOf(key), `_key[${at + 1}]`);
    return this;
  }
}
