import { isPulled, type Column, type Pipe } from '../model.js';
import { AGGREGATES } from './aggregates.js';

/** An attribute as expressions see it on a pipe. */
export interface Passed extends Column {
  /** The source attribute that it is, or for an aggregate its own id. */
  readonly columnId: number;
}

/** Labels and aggregates have ids below 0, so that renaming a source's attribute leaves them alone. */
export function aggregateId(position: number): number {
  return -1 - position;
}

/** A look-up's records are grouped and counted apart for each value of its index. */
export function groupIds(pipe: Pipe): number[] {
  return [...new Set([...(isPulled(pipe) ? [] : pipe.index.map(({ attributeId }) => attributeId)), ...pipe.group])];
}

/** It passes each record that its filter keeps. */
export function keepsEach({ aggregates, maxPerGroup }: Pipe): boolean {
  return aggregates.length === 0 && maxPerGroup === null;
}

export function givesOneToAGroup({ aggregates, maxPerGroup }: Pipe): boolean {
  return aggregates.length > 0 || maxPerGroup === 1;
}

export function passedAttributes(pipe: Pipe, source: readonly Column[]): Passed[] {
  const find = (id: number): Column[] => source.filter((attribute) => attribute.id === id);
  const available = pipe.aggregates.length > 0 ? groupIds(pipe).flatMap(find) : source;
  const chosen = pipe.attributes.flatMap(({ attributeId, label }, position) =>
    available
      .filter(({ id }) => id === attributeId)
      .map((each) => ({
        ...each,
        ...(label !== null && { id: aggregateId(pipe.aggregates.length + position), name: label }),
        columnId: each.id,
      })),
  );
  const aggregates = pipe.aggregates.flatMap(({ name, attributeId, function: called }, position) =>
    find(attributeId).map((of) => ({
      ...AGGREGATES[called].type(of),
      name,
      id: aggregateId(position),
      columnId: aggregateId(position),
    })),
  );
  return [
    ...(pipe.attributes.length > 0 ? chosen : available.map((each) => ({ ...each, columnId: each.id }))),
    ...aggregates,
  ];
}
