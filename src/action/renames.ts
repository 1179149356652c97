import type { Action } from '../engine/actions/action.js';
import { renameInExpression } from '../expression/index.js';
import { findNamed } from '../platform/names.js';

type Rows = readonly { readonly name: string }[];

/** Rewrites an expression for the action's renamed fields and Context Parameters. */
export function followRenamedRows(before: Action, after: Action, text: string): string {
  const withFields = follow('_prompt', before.inputForm, after.inputForm, text);
  return follow('_context', before.contextParameters, after.contextParameters, withFields);
}

/** Rows have no ids, so one has been renamed where a name that is new stands in the place of one that has gone. */
function follow(variable: '_prompt' | '_context', before: Rows, after: Rows, text: string): string {
  return before.reduce((result, { name: old }, id) => {
    const name = after[id]?.name;
    if (name === undefined || findNamed(before, name) || findNamed(after, old)) return result;
    const scope = { pipes: [], given: { [variable]: [{ id, name: old, type: 'string' }] } };
    return renameInExpression(result, scope, { attributeId: id, name });
  }, text);
}
