import {
  checkExpression,
  templateSpans,
  type CheckResult,
  type Scope,
  type Span,
  type Use,
} from '../../expression/index.js';
import type { CheckedTable } from '../analysis/checked-table.js';
import { naturalUse } from '../analysis/evaluator.js';
import { recordScope, runScope } from '../analysis/scope.js';
import { statementSpans } from '../analysis/statement.js';
import type { Model } from '../model.js';
import { TEXT_LABELS, type Exporter, type TextProperty } from './exporter.js';

/** One expression in one of an exporter's texts. */
export interface Slot extends Span {
  readonly property: TextProperty;
  readonly expression: string;
  /** It reads `_url`, which exists only once the request is being made, and so it cannot read the record. */
  readonly isLate: boolean;
  readonly scope: Scope;
  readonly checked: CheckResult;
}

export interface ExporterText {
  readonly property: TextProperty;
  readonly text: string;
  readonly slots: readonly Slot[];
  readonly unclosed?: Span;
}

export function lateScope(model: Model): Scope {
  return { ...runScope(model), given: { _url: true } };
}

export function replyScope(model: Model): Scope {
  return { ...runScope(model), given: { _url: true, _response: true, _success: true } };
}

/** The texts see what an attribute after the last would. */
export function textScope(model: Model, { table, scopes }: CheckedTable, property: string): Scope {
  const scope = scopes.get(table) ?? recordScope(model, table, table.attributes.length);
  return { ...scope, given: { _url: property === 'headers' || property === 'body' } };
}

/** Variables live from one expression to the next. */
export function textsOf(model: Model, checked: CheckedTable, exporter: Exporter): ExporterText[] {
  let { variables } = textScope(model, checked, '');
  return (Object.keys(TEXT_LABELS) as TextProperty[]).flatMap((property) => {
    const text = exporter[property];
    if (!text) return [];
    const { spans, unclosed } = (property === 'statement' ? statementSpans : templateSpans)(text);
    const slots = spans.map((span): Slot => {
      const expression = text.slice(span.from, span.to);
      const own = { ...textScope(model, checked, property), variables };
      const isLate = isSound(expression, own) && !isSound(expression, { ...own, given: {} });
      const scope = isLate ? lateScope(model) : own;
      const use: Use = property === 'statement' ? naturalUse(expression, scope) : { as: 'text' };
      const result = checkExpression(expression, scope, use);
      if (!isLate) ({ variables } = result);
      return { ...span, property, expression, isLate, scope, checked: result };
    });
    return { property, text, slots, unclosed };
  });
}

export function isSound(expression: string, scope: Scope): boolean {
  return checkExpression(expression, scope, { as: 'any' }).expression !== null;
}
