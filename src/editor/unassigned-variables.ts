import { checkTable } from '../engine/analysis/check-table.js';
import { parser } from '../expression/generated/parser.js';
import { checkExpression } from '../expression/index.js';
import { tokensOf } from '../expression/parse/tokens.js';
import { nameKey, suggestion } from '../platform/names.js';
import type { Draft } from './draft.js';
import { scopeOf } from './names.js';
import type { Mistake } from './protocol.js';

/** Reading a variable that nothing in the table assigns is legal, but is nearly always a misspelling. */
export function unassignedVariables(draft: Draft, most: number): Mistake[] {
  const { text } = draft;
  const read = tokensOf(parser.parse(text)).filter(({ type }) => type === 'Variable');
  if (read.length === 0) return [];
  const assigned = assignedNames(draft);
  const bareNames = [...assigned.values()].map((name) => name.slice(1));
  return read
    .filter(({ from, to }) => !assigned.has(nameKey(text.slice(from, to))))
    .slice(0, most)
    .map(({ from, to }) => {
      const [, near] = /"(.*)"/.exec(suggestion(text.slice(from + 1, to), bareNames)) ?? [];
      const message = `Nothing in this table assigns ${text.slice(from, to)}, so it is always null.`;
      if (!near) return { from, to, message, fixes: [], isWarning: true };
      const insert = `$${near}`;
      const fixes = [{ label: `Use ${insert}`, changes: [{ from, to, insert }] }];
      return { from, to, message: `${message} Did you mean ${insert}?`, fixes, isWarning: true };
    });
}

/** By `nameKey`. Scopes also know what an expression with errors assigns, and how each name is written. */
function assignedNames(draft: Draft): Map<string, string> {
  const { expressions, scopes } = checkTable(draft.model, draft.table);
  const events = [...expressions.values()].flatMap((expression) => expression.events);
  const known = [...scopes.values(), checkExpression(draft.text, scopeOf(draft), { as: 'any' })];
  const names = [
    ...events.flatMap((event) => ('assigns' in event ? [event.assigns] : [])),
    ...known.flatMap(({ variables = {} }) => Object.values(variables).map(({ name }) => name)),
  ];
  return new Map(names.filter((name) => name.startsWith('$')).map((name) => [nameKey(name), name]));
}
