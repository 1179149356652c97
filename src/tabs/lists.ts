import type { Problem } from '../engine/model.js';
import type { Definitions } from '../model/definitions.js';
import type { Located } from '../model/locate.js';
import type { ObjectType } from '../model/object-type.js';
import { childTypesOf, objectsOf } from '../model/object-types.js';
import { usersOf, type User } from '../model/used-by.js';
import { USED_BY } from '../property-tab/common.js';
import { nounOf, type Declaration, type Section } from '../property-tab/declaration.js';

const MOST_USERS_SHOWN = 200;

/** The declaration with rows in the sections that list other objects. One with none starts folded. */
export function withListed(
  model: Definitions,
  type: ObjectType,
  located: Located | null,
  problems: readonly Problem[],
): Declaration {
  const users = located ? usersOf(model, located) : [];
  const listed = (section: Section): object => {
    const child = childTypesOf(type).find(({ declaration }) => declaration.name === section.lists);
    if (child) {
      const rows = objectsOf(child, located?.root).map((object) => ({
        id: object.id,
        name: object.name,
        address: child.address?.(object),
        summary: child.summary?.(model, object),
        hasError: problems.some(({ objectId }) => objectId === object.id),
      }));
      const others = users.filter((user) => user.type === child).map((user) => userRow(model, user, section));
      return { rows, users: others, noun: nounOf(child.declaration), folded: rows.length + others.length === 0 };
    }
    if (section.partial !== USED_BY.partial) return {};
    const own = users.filter((user) => !section.lists || user.type.declaration.name === section.lists);
    return {
      rows: own.slice(0, MOST_USERS_SHOWN).map((user) => userRow(model, user, section)),
      more: Math.max(0, own.length - MOST_USERS_SHOWN),
      folded: section.folded ?? own.length === 0,
    };
  };
  const sections = type.declaration.sections.map((section) => ({ ...section, ...listed(section) }));
  return { ...type.declaration, sections };
}

function userRow(model: Definitions, { type, root, object, fields }: User, section: Section): object {
  const { name, label, icon } = type.declaration;
  return {
    id: object.id,
    name: type.list ? `${root.name} · ${object.name}` : object.name,
    type: name,
    icon,
    address: section.lists && type.address?.(object),
    summary: section.lists ? type.summary?.(model, object) : `${label}: ${fields.map((each) => each.label).join(', ')}`,
  };
}
