import {
  checkExpression,
  templateSpans,
  variablesRead,
  type Scope,
  type Span,
  type Use,
} from '../../expression/index.js';
import type { ValueType } from '../../platform/value-type.js';
import { naturalUse } from '../analysis/evaluator.js';
import { runScope } from '../analysis/scope.js';
import { statementSpans } from '../analysis/statement.js';
import { isPulled, type Model, type Pipe } from '../model.js';
import type { Collector } from './collector.js';

const LABELS = {
  directory: 'Directory',
  filePattern: 'File Pattern',
  archiveDirectory: 'Archive Directory',
  errorDirectory: 'Error Directory',
  statement: 'Statement',
  url: 'URL',
  headers: 'Headers',
  body: 'Body',
} as const;

export type TextProperty = keyof typeof LABELS;

/** One of a collector's texts in which expressions stand. */
export interface CollectorText {
  readonly property: TextProperty;
  readonly label: string;
  readonly text: string;
  readonly slots: readonly Slot[];
  readonly unclosed?: Span;
}

/** One expression in such a text. */
export interface Slot extends Span {
  readonly property: TextProperty;
  readonly label: string;
  readonly expression: string;
}

const known = new WeakMap<Collector, CollectorText[]>();

export function textsOf(collector: Collector): CollectorText[] {
  const given: Partial<Record<TextProperty, string | null>> = collector;
  const texts =
    known.get(collector) ??
    (Object.entries(LABELS) as [TextProperty, string][]).flatMap(([property, label]) => {
      const text = given[property];
      if (!text) return [];
      const { spans, unclosed } = (property === 'statement' ? statementSpans : templateSpans)(text);
      const slots = spans.map((span) => ({ ...span, property, label, expression: text.slice(span.from, span.to) }));
      return { property, label, text, slots, unclosed };
    });
  known.set(collector, texts);
  return texts;
}

export function slotsOf(collector: Collector): Slot[] {
  return textsOf(collector).flatMap(({ slots }) => slots);
}

export function mentions(collector: Collector, name: RegExp): boolean {
  return slotsOf(collector).some(({ expression }) => name.test(expression));
}

/** A statement binds typed values. A request keeps the types that JSON has, and the rest is text as `+` joins it. */
export function useOf({ property, expression }: Slot, scope: Scope): Use {
  const use = naturalUse(expression, scope);
  if (property === 'statement') return use;
  if (!['url', 'headers', 'body'].includes(property)) return { as: 'text' };
  const type = checkExpression(expression, scope, use).expression?.type;
  return use.as !== 'list' && (type === 'date' || type === 'datetime') ? { as: 'text' } : use;
}

/** The type of `_keyList`, if the pipe gives its collector one. */
export function keyTypeOf(collector: Collector, pipe: Pipe): ValueType | undefined {
  if (pipe.strategy !== 'directed' || !isPulled(pipe)) return undefined;
  return collector.attributes.find(({ id }) => id === pipe.group[0]) ?? { type: 'string' };
}

/** What a collector's expressions can name whatever record is being built. Files are sought before there is a recordset. */
export function collectorScope(model: Model, { collects }: Collector, keyType?: ValueType): Scope {
  if (collects === 'file') return { ...runScope(model), internals: ['_fromDate', '_toDate'] };
  return { ...runScope(model), given: { _url: collects === 'http', _keyList: keyType } };
}

/** The expressions that mean nothing without the pipe's table, such as those with `_out` or `_inputMultiplier`. */
export function dependentSlots(model: Model, collector: Collector, pipe: Pipe): Slot[] {
  if (collector.collects === 'file') return [];
  const scope = collectorScope(model, collector, keyTypeOf(collector, pipe));
  return slotsOf(collector).filter((slot) => needsMore(slot, scope));
}

/** A variable that it does not set itself is the record's. */
export function needsMore(slot: Slot, scope: Scope): boolean {
  const { expression } = checkExpression(slot.expression, scope, useOf(slot, scope));
  const assigned = expression?.events.flatMap((event) => ('assigns' in event ? event.assigns : [])) ?? [];
  return !expression || variablesRead(expression.root).some((key) => !assigned.includes(key));
}
