import type { Table } from '../../model.js';
import type { Base } from './base.js';
import { bySetBase } from './calculate-by-set.js';
import { calculateBase } from './calculate.js';
import { cartesianBase } from './cartesian.js';
import type { Names } from './columns.js';
import type { Layers } from './layers.js';
import { mergeJoinBase } from './merge-join.js';
import { mergeBase } from './merge.js';
import type { Pulled } from './pulled.js';
import { Sets, type SetOptions } from './sets.js';
import type { Tallies } from './tallies.js';

interface Parts extends SetOptions {
  readonly pulled: Pulled;
  readonly names: Names;
  readonly layers: Layers;
  readonly tallies: Tallies;
}

function ofSets(parts: Parts, base: (sets: Sets) => Base): Base {
  const sets = new Sets(parts.pulled, parts.names, parts);
  return { ...base(sets), sets };
}

const merged = (parts: Parts): Base =>
  ofSets(parts, (sets) =>
    sets.couldJoin && parts.pulled.pipes.every(({ reader }) => reader.input.unique)
      ? mergeJoinBase(sets, parts.names, parts.tallies)
      : mergeBase(sets, parts.names, parts.tallies, parts.probing),
  );

const BASES: Record<Table['type'], (parts: Parts) => Base> = {
  calculate: ({ pulled }) => calculateBase(pulled),
  merge: merged,
  aggregate: merged,
  calculateBySet: (parts) => ofSets(parts, (sets) => bySetBase(sets, parts.names, parts.layers)),
  cartesian: ({ pulled, names, probing }) => cartesianBase(pulled, names, probing),
};

export function tableBase(parts: Parts): Base {
  return BASES[parts.table.type](parts);
}
