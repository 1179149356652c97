import type { Form } from '../property-tab/declaration.js';
import { posted } from '../property-tab/kinds/posted.js';

const PREFIX = '_prompt.';

/** What was typed for a filter's prompts, by label. */
export function postedAnswers(form: Form): Record<string, string> {
  return Object.fromEntries(
    Object.keys(form).flatMap((name) => {
      const answer = name.startsWith(PREFIX) ? posted(form, name) : undefined;
      return answer === undefined ? [] : [[name.slice(PREFIX.length), answer] as const];
    }),
  );
}
