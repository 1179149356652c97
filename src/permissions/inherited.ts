import type { Definitions, ModelObject } from '../model/definitions.js';
import type { Located } from '../model/locate.js';
import { nounOf } from '../property-tab/declaration.js';
import { restrictionsOf } from './restrictions.js';

const EITHER = new Intl.ListFormat('en', { type: 'disjunction' });

/** For a tab: the restrictions that reach an object from elsewhere. */
export function inheritedBy(model: Definitions, { root, object }: Located): object[] {
  return restrictionsOf(model)
    .filter(
      ({ bar, objectIds, setBy }) =>
        setBy.object.id !== object.id && (objectIds.has(object.id) || (bar === 'change' && objectIds.has(root.id))),
    )
    .map(({ bar, groupIds, setBy }) => ({
      id: setBy.object.id,
      name: setBy.object.name,
      noun: nounOf(setBy.type.declaration),
      verb: { view: 'view', change: 'change', inputs: 'design or run' }[bar],
      groups:
        EITHER.format(model.groups.flatMap(({ id, name }) => (groupIds.includes(id) ? name : []))) || 'administrators',
    }));
}

/** For a tab: the tables and exporters through which what its own Viewed By hides still reaches others. */
export function sharedBy(model: Definitions, { object }: Located): ModelObject[] {
  return restrictionsOf(model)
    .filter(({ bar, setBy }) => bar !== 'change' && setBy.object.id === object.id)
    .flatMap(({ bar, objectIds }) =>
      [...objectIds]
        .flatMap((id) => model.tables.get(id) ?? [])
        .filter((table) => table.id !== object.id && (bar === 'view' ? table.exports : !table.followsInputs)),
    );
}
