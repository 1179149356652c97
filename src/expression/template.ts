import { join, sql, type Sql } from '../platform/sql.js';
import type { Bindings } from './bindings.js';
import { checkExpression } from './check/check.js';
import type { CheckedExpression } from './checked.js';
import { emitExpression } from './emit/emit.js';
import { Variables } from './emit/variables.js';
import type { ExpressionError } from './errors.js';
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

/** Variables live from one `${…}` to the next. Errors' spans are offsets into the whole text. */
export function checkTemplate(
  text: string,
  scope: Scope,
): { template: CheckedTemplate | null; errors: ExpressionError[] } {
  const template: (string | CheckedExpression)[] = [];
  const errors: ExpressionError[] = [];
  let { variables } = scope;
  let rest = 0;
  for (let open = text.indexOf('${'); open >= 0; open = text.indexOf('${', rest)) {
    const start = open + 2;
    const close = closingBrace(text, start);
    if (close === undefined) {
      errors.push({ code: 'syntax', message: 'This ${ has no closing }.', span: { from: open, to: start } });
      break;
    }
    const checked = checkExpression(text.slice(start, close), { ...scope, variables }, { as: 'text' });
    for (const { span, ...error } of checked.errors) {
      errors.push({ ...error, span: { from: start + span.from, to: start + span.to } });
    }
    template.push(text.slice(rest, open), checked.expression ?? '');
    variables = checked.variables;
    rest = close + 1;
  }
  return { template: errors.length > 0 ? null : [...template, text.slice(rest)], errors };
}

function closingBrace(text: string, start: number): number | undefined {
  for (const piece of text.slice(start).matchAll(PIECES)) if (piece[0] === '}') return start + piece.index;
  return undefined;
}

/** Text that is never null. Values are written as `+` joins them. */
export function emitTemplate(template: CheckedTemplate, bindings: Bindings, escape: TemplateEscape): Sql {
  const variables = Variables.of(template.filter((part) => typeof part !== 'string'));
  const parts = template.map((part) =>
    typeof part === 'string' ? sql`${part}::text` : ESCAPES[escape](emitExpression(part, bindings, variables)),
  );
  return sql`(${join(parts, sql` || `)})`;
}
