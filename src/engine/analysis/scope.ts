import type { Scope } from '../../expression/scope.js';
import { pullPipes, sourceAttributes, type Attribute, type Model, type Pipe, type Table } from '../model.js';
import { TABLE_TYPES } from './table-types.js';

/** For an expression that belongs to no record, as in a pull pipe's filter. */
export function modelScope(model: Model): Scope {
  return { pipes: [], sequences: [...model.sequences.values()].map(({ id, name }) => ({ id, name })) };
}

/** What an expression can name once the table's first `earlier` attributes have been computed. */
export function recordScope(model: Model, table: Table, earlier: number): Scope {
  const { formsSets } = TABLE_TYPES[table.type];
  const [firstPull] = pullPipes(table);
  return {
    ...modelScope(model),
    internals: formsSets ? ['_fieldName'] : ['_fieldName', '_pipeName'],
    pipes: table.pipes.map((pipe) => ({
      id: pipe.id,
      name: pipe.name,
      gives: pipe.type === 'pull' && !formsSets ? 'value' : 'list',
      isPull: pipe.type === 'pull',
      attributes: sourceAttributes(model, pipe),
    })),
    out: { earlier: table.attributes.slice(0, earlier), later: table.attributes.slice(earlier) },
    set: formsSets ? { keys: firstPull ? groupAttributes(model, firstPull) : [] } : undefined,
  };
}

export function groupAttributes(model: Model, pipe: Pipe): Attribute[] {
  const attributes = sourceAttributes(model, pipe);
  return pipe.group.flatMap((id) => attributes.find((attribute) => attribute.id === id) ?? []);
}
