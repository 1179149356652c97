import { UID, type Column, type Model } from '../engine/model.js';
import { shown } from '../engine/reading/shown.js';
import type { Inputs, Step, TracedRecord } from '../engine/trace/step.js';
import { valueOf } from '../engine/trace/stored-records.js';
import type { Actor } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { isNumber } from '../platform/value-type.js';
import { placeOf } from './nodes.js';
import { stepAddress, type Crumb } from './trail.js';
import { CHANGE_WORDS, ownAttributes } from './wording.js';

export const PAGE_SIZE = 50;

/** Of a wide table, the attributes that went in and its first others. A record's own step has them all. */
const MOST_COLUMNS = 30;

export interface Showing {
  readonly model: Model;
  readonly actor: Actor;
  readonly step: Step;
  /** The later manual changes, which left the value alone. */
  readonly passed: readonly Step[];
  readonly here: Crumb;
  readonly trail: readonly Crumb[];
}

/** What `trace/step` shows. */
export function stepView(showing: Showing): { title: string } & Record<string, unknown> {
  const { model, step, passed, here, trail } = showing;
  const { cell, recordset, origin, before } = step;
  const { record } = passed[0] ?? step;
  const onward = [...trail, here];
  const uid = record.within ? undefined : valueOf(record, UID.id);
  const show = (each: Column, of: TracedRecord): string | null => shown(each, valueOf(of, each.id), model.system);
  const changes = before?.changed.filter(({ id }) => !cell || id === cell.id) ?? [];
  return {
    title: `Trace of ${cell ? `${cell.name} in ` : 'a record of '}${record.tableName}`,
    table: { id: record.tableId, name: record.tableName, isInMemory: record.within !== undefined },
    recordAddress: uid && recordset.status === 'complete' && `/tables/${record.tableId}/records/${uid}`,
    crumbs: trail.flatMap((crumb, at) => crumbOf(showing, crumb, trail.slice(0, at))),
    cell: cell && { name: cell.name, isKnown: cell.value !== undefined, text: shown(cell, cell.value, model.system) },
    expression: cell?.formula?.expression,
    isRewritten: isRewritten(model, step),
    ingredients: cell?.formula?.ingredients.map((each) => ({
      ...each,
      isList: each.count !== undefined,
      address: each.attributeId !== undefined && stepAddress({ ...here, attributeId: each.attributeId }, onward),
    })),
    recordset: { ...recordset, tableName: model.tables.get(recordset.tableId)?.name },
    origin: { ...origin, verb: 'actorName' in origin && CHANGE_WORDS[origin.kind] },
    passed: passed.length,
    overwritten: step.record.overwritten,
    notes: step.notes,
    before: before && {
      address: stepAddress({ ...before.record, attributeId: cell?.id }, onward),
      changes: changes.map((each) => ({
        name: each.name,
        from: show(each, before.record),
        to: show(each, step.record),
      })),
    },
    fields: ownAttributes(record).map((each) => ({
      ...{ name: each.name, text: show(each, record), isCurrent: each.id === cell?.id },
      address: stepAddress({ ...here, attributeId: each.id }, trail),
    })),
    pipes: step.inputs.map((inputs) => pipeView(showing, inputs)),
  };
}

function isRewritten(model: Model, { record, cell }: Step): boolean {
  const now = model.tables.get(record.tableId)?.attributes.find(({ id }) => id === cell?.id);
  return now?.expression !== cell?.formula?.expression;
}

function crumbOf({ model, actor }: Showing, crumb: Crumb, before: readonly Crumb[]): object[] {
  const table = model.tables.get(crumb.tableId);
  if (!table || !may(actor, 'view', table)) return [];
  const attribute = table.attributes.find(({ id }) => id === crumb.attributeId)?.name;
  return [{ table: table.name, attribute, address: stepAddress(crumb, before) }];
}

function pipeView({ model, here, trail }: Showing, inputs: Inputs): object {
  const { pipeId, records, offset, total, attributeIds, line, own } = inputs;
  const onward = [...trail, here];
  const isRead = ({ id }: Column): boolean => attributeIds.includes(id);
  const columns = (records[0] ? ownAttributes(records[0]) : []).filter((each, at) => at < MOST_COLUMNS || isRead(each));
  const [page, pages] = [offset / PAGE_SIZE + 1, Math.ceil((total ?? 0) / PAGE_SIZE)];
  const pageAddress = (wanted: number): string => stepAddress(here, trail, { pipe: pipeId, page: wanted });
  const pinned = own && !records.includes(own) ? [own] : [];
  return {
    ...inputs,
    isCounted: total !== null,
    place: line && placeOf(line),
    columns: columns.map((each) => ({ name: each.name, isRead: isRead(each), isNumber: isNumber(each.type) })),
    rows: [...pinned, ...records].map((record, at) => ({
      number: at >= pinned.length && offset + at - pinned.length + 1,
      isOwn: record === own,
      address: stepAddress(record, onward),
      overwritten: record.overwritten,
      cells: columns.map((each) => ({
        text: shown(each, valueOf(record, each.id), model.system),
        address: stepAddress({ ...record, attributeId: each.id }, onward),
        ...{ isRead: isRead(each), isNumber: isNumber(each.type) },
      })),
    })),
    paging: (pages > 1 || page > 1) && {
      ...{ page, pages },
      first: page > 1 && pageAddress(1),
      previous: page > 1 && pageAddress(Math.max(1, Math.min(page - 1, pages))),
      next: page < pages && pageAddress(page + 1),
      last: page < pages && pageAddress(pages),
    },
  };
}
