import { join, sql, type Sql } from '../platform/sql.js';
import type { Bindings } from './bindings.js';
import { checkExpression } from './check/check.js';
import type { CheckedExpression } from './checked.js';
import { emitExpression } from './emit/emit.js';
import { Variables } from './emit/variables.js';
import type { ExpressionError, Span } from './errors.js';
import type { Scope } from './scope.js';

/** Text, and the expressions whose values stand in it. */
export type CheckedTemplate = readonly (string | CheckedExpression)[];

const HTML = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** How a value is written so that it stays one value in each kind of text. */
const ESCAPES = {
  text: (value): Sql => value,
  line: (value): Sql => sql`regexp_replace(${value}, '[[:cntrl:]]+', ' ', 'g')`,
  fileName: (value): Sql => sql`regexp_replace(${value}, ${'[[:cntrl:]/\\\\:*?"<>|]|^[.]|[.]$'}, '_', 'g')`,
  url: (value): Sql => sql`millrace.url_encoded(${value})`,
  json: (value): Sql => sql`left(substr(to_json(${value})::text, 2), -1)`,
  html: (value): Sql =>
    Object.entries(HTML).reduce((text, [sign, entity]) => sql`replace(${text}, ${sign}, ${entity})`, value),
} satisfies Record<string, (value: Sql) => Sql>;

export type TemplateEscape = keyof typeof ESCAPES;

/** A brace inside quotes or a comment does not end the expression. */
const PIECES = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\/\*.*?(?:\*\/|$)|\}/gs;

/** Where the expression of each `${…}` stands, and the start of one that is never closed. */
export function templateSpans(text: string): { spans: Span[]; unclosed?: Span } {
  const spans: Span[] = [];
  for (let open = text.indexOf('${'); open >= 0; open = text.indexOf('${', spans.at(-1)?.to)) {
    const from = open + 2;
    const to = closingBrace(text, from);
    if (to === undefined) return { spans, unclosed: { from: open, to: from } };
    spans.push({ from, to });
  }
  return { spans };
}

/** The template with each of its expressions rewritten. */
export function mapTemplate(text: string, map: (expression: string) => string): string {
  return templateSpans(text).spans.reduceRight(
    (result, { from, to }) => result.slice(0, from) + map(text.slice(from, to)) + result.slice(to),
    text,
  );
}

/** Variables live from one `${…}` to the next. Errors' spans are offsets into the whole text. */
export function checkTemplate(
  text: string,
  scope: Scope,
): { template: CheckedTemplate | null; errors: ExpressionError[] } {
  const template: (string | CheckedExpression)[] = [];
  const errors: ExpressionError[] = [];
  const { spans, unclosed } = templateSpans(text);
  let { variables } = scope;
  let rest = 0;
  for (const { from, to } of spans) {
    const checked = checkExpression(text.slice(from, to), { ...scope, variables }, { as: 'text' });
    for (const { span, ...error } of checked.errors) {
      errors.push({ ...error, span: { from: from + span.from, to: from + span.to } });
    }
    template.push(text.slice(rest, from - 2), checked.expression ?? '');
    variables = checked.variables;
    rest = to + 1;
  }
  if (unclosed) errors.push({ code: 'syntax', message: 'This ${ has no closing }.', span: unclosed });
  return { template: errors.length > 0 ? null : [...template, text.slice(rest)], errors };
}

function closingBrace(text: string, start: number): number | undefined {
  for (const piece of text.slice(start).matchAll(PIECES)) if (piece[0] === '}') return start + piece.index;
  return undefined;
}

/** Text that is never null. Values are written as `+` joins them. */
export function emitTemplate(template: CheckedTemplate, bindings: Bindings, escape: TemplateEscape): Sql {
  return sql`(${join(emitTemplateParts(template, bindings, escape), sql` || `)})`;
}

export function emitTemplateParts(template: CheckedTemplate, bindings: Bindings, escape: TemplateEscape): Sql[] {
  const variables = Variables.of(template.filter((part) => typeof part !== 'string'));
  return template.map((part) =>
    typeof part === 'string' ? sql`${part}::text` : ESCAPES[escape](emitExpression(part, bindings, variables)),
  );
}
