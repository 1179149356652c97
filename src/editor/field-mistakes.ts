import { checkExpression, type Span } from '../expression/index.js';
import type { FieldDraft } from './field-draft.js';
import { explained, MOST_SHOWN } from './mistakes.js';
import { namesOf } from './names.js';
import type { Mistake } from './protocol.js';

/** What is wrong with each expression by itself or, failing that, with what its object wants of it. */
export function fieldMistakes(draft: FieldDraft): Mistake[] {
  const { model, text, spans, unclosed, scope } = draft;
  if (text.trim() === '') return [];
  let { variables } = scope;
  const mistakes = spans.flatMap(({ from, to }) => {
    const own = text.slice(from, to);
    const checked = checkExpression(own, { ...scope, variables }, { as: 'any' });
    variables = checked.variables;
    const errors = checked.errors.map(({ message, span }) => ({ message, ...span }));
    return explained(own, errors, () => namesOf(model, scope)).map((mistake) => moved(mistake, from));
  });
  if (unclosed) mistakes.push({ ...unclosed, message: 'This ${ has no closing }.', fixes: [] });
  return (mistakes.length > 0 ? mistakes : misfits(draft)).slice(0, MOST_SHOWN);
}

function misfits({ model, located, field, text, isRead }: FieldDraft): Mistake[] {
  const problems = isRead ? (located.type.problems?.(model, located.object) ?? []) : [];
  return problems.flatMap(({ property, message, excerpt }) =>
    property === field.property && excerpt?.text === text
      ? { from: excerpt.from, to: excerpt.to, message, fixes: [] }
      : [],
  );
}

function moved(mistake: Mistake, by: number): Mistake {
  const shift = <T extends Span>(span: T): T => ({ ...span, from: span.from + by, to: span.to + by });
  return { ...shift(mistake), fixes: mistake.fixes.map((fix) => ({ ...fix, changes: fix.changes.map(shift) })) };
}
