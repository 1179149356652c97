import { tableIdsOf } from '../engine/actions/action.js';
import { isTable, type Definitions, type RootObject, type TableDefinition } from '../model/definitions.js';
import { allRoots, type Located } from '../model/locate.js';
import { ACTION_TYPE } from '../action/action.type.js';
import type { Actor, Barred } from '../platform/context.js';
import { VIEW_TYPE } from '../view/view.type.js';
import type { Guarded } from './audience.js';

/** What one list of groups keeps from everyone else, wherever it reaches. */
export interface Restriction {
  readonly bar: keyof Barred;
  readonly groupIds: readonly number[];
  /** The object whose Access Permissions have the list. */
  readonly setBy: Located;
  readonly objectIds: ReadonlySet<number>;
}

const known = new WeakMap<Definitions, readonly Restriction[]>();

/** A user must be in a group of every restriction that reaches an object. */
export function restrictionsOf(model: Definitions): readonly Restriction[] {
  const restrictions = known.get(model) ?? restrictionsWith(model, [model]);
  known.set(model, restrictions);
  return restrictions;
}

/** What the model, as it is or would be, keeps from the actor. */
export function barredIn(model: Definitions, { groupIds = [] }: Pick<Actor, 'groupIds'>): Barred {
  const barred = { view: new Set<number>(), change: new Set<number>(), inputs: new Set<number>() };
  for (const restriction of restrictionsOf(model)) {
    if (restriction.groupIds.some((id) => groupIds.includes(id))) continue;
    for (const id of restriction.objectIds) barred[restriction.bar].add(id);
  }
  return barred;
}

/** Stand-ins for all who may view an object: for each group of its narrowest list, someone in that group alone. */
export function viewersOf(model: Definitions, id: number): Pick<Actor, 'barred'>[] {
  const lists = restrictionsOf(model).flatMap(({ bar, objectIds, groupIds }) =>
    bar === 'view' && objectIds.has(id) ? [groupIds] : [],
  );
  const [narrowest] = lists.sort((a, b) => a.length - b.length);
  return (narrowest?.map((group) => [group]) ?? [[]]).map((groupIds) => ({ barred: barredIn(model, { groupIds }) }));
}

/** Whether all whom these restrictions let view the object are also in one of the groups. */
export function keepsTo(restrictions: readonly Restriction[], id: number, groupIds: readonly number[]): boolean {
  return restrictions.some(
    (each) => each.bar === 'view' && each.objectIds.has(id) && each.groupIds.every((group) => groupIds.includes(group)),
  );
}

/** The ways by which records flow into the table from a table or a datasource, and from an exporter into a file table. */
export function flowsOf(table: TableDefinition): { from: number; to: number }[] {
  const { datasourceId, fileTableId } = table as { datasourceId?: number | null; fileTableId?: number | null };
  const inputs = [...table.pipes.map(({ sourceId }) => sourceId), ...(datasourceId ? [datasourceId] : [])];
  return [
    ...inputs.map((from) => ({ from, to: table.id })),
    ...(fileTableId ? [{ from: table.id, to: fileTableId }] : []),
  ];
}

/** The model's restrictions, with the flows of all of `wirings`. */
export function restrictionsWith(model: Definitions, wirings: readonly Definitions[]): Restriction[] {
  const setters = guardedIn(model).filter(({ object }) => isRestricted(object));
  if (setters.length === 0) return [];
  const reach = new Reach(model, wirings);
  return setters.flatMap((setBy): Restriction[] => {
    const { viewedBy = 'all', changedBy = 'all' } = setBy.object as Partial<Guarded>;
    const own = reach.within(setBy.object.id);
    const restrictions: Restriction[] = [];
    if (viewedBy !== 'all') {
      const hidden = reach.derivedFrom(own);
      restrictions.push(
        { bar: 'view', groupIds: viewedBy, setBy, objectIds: reach.withUsers(hidden) },
        { bar: 'inputs', groupIds: viewedBy, setBy, objectIds: reach.withPlans(reach.quoting(hidden)) },
      );
    }
    if (changedBy !== 'all')
      restrictions.push({ bar: 'change', groupIds: changedBy, setBy, objectIds: reach.withPlans(own) });
    return restrictions.filter(({ objectIds }) => objectIds.size > 0);
  });
}

export function isRestricted(object: object): boolean {
  const { viewedBy = 'all', changedBy = 'all' } = object as Partial<Guarded>;
  return viewedBy !== 'all' || changedBy !== 'all';
}

function guardedIn(model: Definitions): Located[] {
  return allRoots(model).flatMap((located) => {
    const { root } = located;
    if (!isTable(root)) return located;
    return [
      located,
      ...root.views.map((object) => ({ type: VIEW_TYPE, root, object })),
      ...root.actions.map((object) => ({ type: ACTION_TYPE, root, object })),
    ];
  });
}

class Lists<Item> extends Map<number, Item[]> {
  add(keys: readonly (number | null | undefined)[], item: Item): void {
    for (const key of keys) if (key != null && !this.get(key)?.push(item)) this.set(key, [item]);
  }

  of(ids: Iterable<number>): Item[] {
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }
}

/** Follows a restriction from the object that has it. */
class Reach {
  private readonly contents = new Lists<RootObject>();
  private readonly readers = new Lists<TableDefinition>();
  /** The views and actions that show or write each table. */
  private readonly screens = new Lists<number>();
  private readonly plans = new Lists<number>();

  constructor(
    private readonly model: Definitions,
    wirings: readonly Definitions[],
  ) {
    for (const { root } of allRoots(model)) this.contents.add([root.applicationId], root);
    for (const table of model.tables.values()) {
      for (const { from, to } of wirings.flatMap(({ tables }) => tables.get(table.id) ?? []).flatMap(flowsOf)) {
        const reader = model.tables.get(to);
        if (reader) this.readers.add([from], reader);
      }
      for (const { id, attributes } of table.views) {
        const related = table.relationships.filter((each) => attributes.some((row) => row.relationshipId === each.id));
        this.screens.add([table.id, ...related.map(({ targetId }) => targetId)], id);
      }
      for (const action of table.actions) this.screens.add(tableIdsOf(action), action.id);
    }
    for (const { id, tasks } of model.taskPlans.values())
      this.plans.add(
        tasks.flatMap(({ tableIds }) => tableIds),
        id,
      );
  }

  /** The object and, for an application, what is in it. */
  within(id: number): Set<number> {
    return new Set([id, ...this.contents.of([id]).map((each) => each.id)]);
  }

  derivedFrom(ids: ReadonlySet<number>): Set<number> {
    const reached = new Set(ids);
    for (const id of reached)
      for (const reader of this.readers.of([id])) if (reader.followsInputs) reached.add(reader.id);
    return reached;
  }

  /**
   * The other tables that read these, and the collectors to which a look-up or a Directed pipe sends their values. An In Memory table
   * is computed as part of its reader.
   */
  quoting(hidden: ReadonlySet<number>): Set<number> {
    const reached = new Set(this.readers.of(hidden).filter(({ id }) => !hidden.has(id)));
    for (const { id, storageType } of reached)
      if (storageType === 'inMemory') for (const reader of this.readers.of([id])) reached.add(reader);
    const ids = [...reached].map(({ id }) => id);
    const pipes = [...hidden, ...ids].flatMap((id) => this.model.tables.get(id)?.pipes ?? []);
    const asked = pipes.filter(
      ({ type, strategy, sourceId }) =>
        (type === 'lookup' || strategy === 'directed') && this.model.tables.get(sourceId)?.collects,
    );
    return new Set([...ids, ...asked.map(({ sourceId }) => sourceId)]);
  }

  withPlans(ids: ReadonlySet<number>): Set<number> {
    return new Set([...ids, ...this.plans.of(ids)]);
  }

  withUsers(ids: ReadonlySet<number>): Set<number> {
    return new Set([...this.withPlans(ids), ...this.screens.of(ids)]);
  }
}
