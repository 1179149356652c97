import { renameInExpression } from '../expression/index.js';
import { nameKey } from '../platform/names.js';
import type { Field } from '../property-tab/declaration.js';
import type { Definitions } from './definitions.js';
import { expressionsIn, scopeOf } from './expressions.js';
import { allRoots, partsOf, type Located } from './locate.js';
import { renameOf } from './renames.js';
import { allUses, usesIn } from './uses.js';

export interface User extends Located {
  /** The fields in which it uses the object. */
  readonly fields: readonly Field[];
}

/** The objects that refer to one, in a field or in an expression. A table's own parts do not count as using it. */
export function usersOf(model: Definitions, used: Located): User[] {
  const byId = allUses(model).filter(({ id }) => id === used.object.id);
  const users = new Map<number, User>();
  for (const { user, field } of [...byId, ...byExpression(model, used)]) {
    if (user.root.id === used.object.id || user.object.id === used.object.id) continue;
    const fields = new Set(users.get(user.object.id)?.fields).add(field);
    users.set(user.object.id, { ...user, fields: [...fields] });
  }
  return [...users.values()];
}

/** An expression uses what a rename would rewrite in it. */
function byExpression(model: Definitions, used: Located): { user: Located; field: Field }[] {
  const rename = renameOf(used, 'beingRenamed');
  if (!rename) return [];
  // In an expression, a name's quotes and backslashes are escaped.
  const word = nameKey(used.object.name).split(/["'\\]/)[0] ?? '';
  const near = allRoots(model).filter(
    ({ type, root }) =>
      !used.type.list || root === used.root || usesIn(type, root).some(({ id }) => id === used.root.id),
  );
  return near
    .flatMap(({ type, root }) => partsOf(type, root))
    .flatMap((user) =>
      expressionsIn(user).flatMap((written) => {
        const scope = nameKey(written.text).includes(word) && scopeOf(model, user, written);
        return scope && renameInExpression(written.text, scope, rename) !== written.text
          ? [{ user, field: written.field }]
          : [];
      }),
    );
}
