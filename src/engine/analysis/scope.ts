import { namesCalled, type Given } from '../../expression/index.js';
import type { PlaceVariable, Scope } from '../../expression/scope.js';
import { isPulled, pullPipes, sourceAttributes, type Attribute, type Model, type Pipe, type Table } from '../model.js';
import { passedAttributes } from './pipe-attributes.js';
import { TABLE_TYPES, typeInfo } from './table-types.js';

const OF_A_RUN: PlaceVariable[] = ['_runId', '_fromDate', '_toDate'];

/** For an expression that belongs to no run. */
export function modelScope(model: Model): Scope {
  return { pipes: [], sequences: [...model.sequences.values()].map(({ id, name }) => ({ id, name })) };
}

/** For a place that gives internal variables of its own. */
export function givenScope(model: Model, given: Given): Scope {
  return { ...modelScope(model), given };
}

/** For an expression that belongs to no record, as in a pull pipe's filter. */
export function runScope(model: Model): Scope {
  return { ...modelScope(model), internals: OF_A_RUN };
}

/** The Input Multiplier comes before the pull pipes are read, but may take its list from a look-up. */
export function inputMultiplierScope(model: Model, table: Table): Scope {
  const { pipes } = recordScope(model, table, 0);
  return { ...runScope(model), pipes: pipes.filter(({ isPull, gives }) => !isPull && gives === 'list') };
}

/** What an expression can name once the table's first `earlier` attributes have been computed. */
export function recordScope(model: Model, table: Table, earlier: number): Scope {
  const type = typeInfo(table);
  const [firstPull] = pullPipes(table);
  const internals: PlaceVariable[] = [...OF_A_RUN, '_fieldName'];
  if (type === TABLE_TYPES.calculateBySet) internals.push('_pipeName', '_current', '_itemNumber', '_pipeItemNumber');
  if (type === TABLE_TYPES.calculate && firstPull) internals.push('_pipeName');
  return {
    ...modelScope(model),
    internals,
    pipes: table.pipes.map((pipe) => ({
      id: pipe.id,
      name: pipe.name,
      gives: pipe.multiplier || (isPulled(pipe) && !type.formsSets) ? 'value' : 'list',
      isPull: isPulled(pipe),
      isDisabled: !pipe.enabled,
      attributes: passedAttributes(pipe, sourceAttributes(model, pipe)),
    })),
    out: { earlier: table.attributes.slice(0, earlier), later: table.attributes.slice(earlier) },
    set: type.formsSets && firstPull ? { keys: groupAttributes(model, firstPull) } : undefined,
    combines: type === TABLE_TYPES.cartesian,
    previous: {
      _cache: type.formsSets ? table.attributes.filter(({ cached }) => cached) : undefined,
      _cacheRecord: keyAttributesInMemory(table).length > 0 ? table.attributes : undefined,
    },
  };
}

/** A call inside a loop may meet several keys in one record, and so counts as several. */
export function cacheUse({ outputMultiplier, attributes, outputFilter, retireWhen }: Table): Scope['cache'] {
  const texts = [outputMultiplier, ...attributes.map(({ expression }) => expression), outputFilter, retireWhen];
  const callers = texts.flatMap((text) => (text !== null && /cache/i.test(text) ? [namesCalled(text)] : []));
  const calls = callers.filter((names) => names.includes('cache')).flat();
  return calls.filter((name) => name === 'cache' || name === 'foreach').length > 1 ? 'shared' : 'alone';
}

export function keyAttributesInMemory(table: Table): Attribute[] {
  return table.storageType === 'inMemory' ? table.attributes.filter(({ key }) => key) : [];
}

export function groupAttributes(model: Model, pipe: Pipe): Attribute[] {
  const attributes = sourceAttributes(model, pipe);
  return pipe.group.flatMap((id) => attributes.find((attribute) => attribute.id === id) ?? []);
}
