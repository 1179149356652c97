import { sourceAttributes, type Model, type Pipe, type Problem } from '../engine/model.js';
import { nameKey } from '../platform/names.js';

/** Where a label or an aggregate has the name of something else that its pipe gives, as after a rename in the source. */
export function nameClashes(model: Model): Problem[] {
  return [...model.tables.values()].flatMap(({ id: tableId, pipes }) =>
    pipes.flatMap((pipe) => clashesOn(model, pipe).map((clash) => ({ tableId, objectId: pipe.id, ...clash }))),
  );
}

function clashesOn(model: Model, pipe: Pipe): Pick<Problem, 'property' | 'message'>[] {
  if (pipe.attributes.length === 0 && pipe.aggregates.length === 0) return [];
  const names = new Map(sourceAttributes(model, pipe).map(({ id, name }) => [id, name]));
  const labels = new Map(pipe.attributes.map(({ attributeId, label }) => [attributeId, label]));
  const grouped = [...new Set(pipe.group)].map((id) => labels.get(id) ?? names.get(id));
  const given = {
    attributes: pipe.attributes.map(({ attributeId, label }) => label ?? names.get(attributeId)),
    aggregates: [...grouped, ...pipe.aggregates.map(({ name }) => name)],
  };
  return Object.entries(given).flatMap(([property, list]) => {
    const seen = new Set<string>();
    const repeated = list.find((name) => name !== undefined && seen.size === seen.add(nameKey(name)).size);
    return repeated === undefined ? [] : [{ property, message: `It would give two attributes named "${repeated}".` }];
  });
}
