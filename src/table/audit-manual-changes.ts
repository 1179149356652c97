import { AUDIT_ATTRIBUTES } from '../engine/changes/audit-attributes.js';
import { findNamed } from '../platform/names.js';
import { isTransactional } from './conditions.js';

type Named = { readonly name: string };

export function isAuditAttribute({ name }: Named): boolean {
  return findNamed(AUDIT_ATTRIBUTES, name) !== undefined;
}

export function withoutAuditTail<Item extends Named>(attributes: readonly Item[]): Item[] {
  return attributes.slice(0, attributes.findLastIndex((attribute) => !isAuditAttribute(attribute)) + 1);
}

/** A table's definition, or its entry in a model file. */
interface Outline {
  readonly period?: unknown;
  readonly inputMultiplier?: unknown;
  readonly pipes: readonly { readonly type?: unknown }[];
  readonly attributes: readonly { readonly kept?: unknown }[];
}

/** Unlike `isComputed`, it counts disabled pipes: disabling one for a while does not make a table one to type into. */
export function hasInputs({ inputMultiplier, pipes }: Outline): boolean {
  return Boolean(inputMultiplier) || pipes.some(({ type }) => type !== 'lookup');
}

export function auditsByDefault(table: Outline): boolean {
  return (
    isTransactional({ period: table.period }) &&
    (!hasInputs(table) || table.attributes.some(({ kept }) => kept === true))
  );
}
