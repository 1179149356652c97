import type { Column } from '../engine/model.js';
import { keyOf, type Cell } from '../engine/trace/step.js';
import { jsonRecordWriter } from '../formats/export/write-json.js';
import type { TraceNode } from './nodes.js';

/** Written as text, as records are. */
export function traceAsJson(root: TraceNode, timeZone: string): string {
  const writers = new Map<readonly Column[], ReturnType<typeof jsonRecordWriter>>();
  const recordOf = ({ record }: TraceNode): string => {
    if (!record) return 'null';
    const write = writers.get(record.attributes) ?? jsonRecordWriter(record.attributes, timeZone);
    writers.set(record.attributes, write);
    return write(record.values);
  };
  const write = (node: TraceNode): string => {
    const { table, pipe, inputs, before } = node;
    const members = [
      JSON.stringify({ table, pipe }).slice(1, -1),
      `"record":${recordOf(node)}`,
      JSON.stringify(factsOf(node, timeZone)).slice(1, -1),
      `"inputs":[${inputs.map(write).join(',')}]`,
      before ? `"before":${write(before)}` : '',
    ];
    return `{${members.filter(Boolean).join(',')}}`;
  };
  return write(root);
}

function factsOf({ record, step, place, pipes, notes }: TraceNode, timeZone: string): object {
  const origin = step?.origin;
  const { overwritten } = record ?? {};
  return {
    id: record && keyOf(record),
    recordset: record?.recordsetId,
    ...place,
    ...(step?.cell && cellOf(step.cell, timeZone)),
    change:
      (origin &&
        'actorName' in origin && { action: origin.kind, by: origin.actorName, time: origin.time, note: origin.note }) ||
      undefined,
    changed: step?.before?.changed.map(({ name }) => name),
    overwritten: overwritten ? { by: overwritten.actorName, time: overwritten.time } : undefined,
    pipes:
      pipes.length > 0
        ? pipes.map(({ pipe, tableName, total, offset, records }) => ({
            ...{ pipe, table: tableName, total, offset },
            listed: records.length,
          }))
        : undefined,
    notes: notes.length > 0 ? notes : undefined,
    unopened: (record && !step) || undefined,
  };
}

function cellOf({ name, type, value, formula }: Cell, timeZone: string): object {
  const written = value === undefined ? '{}' : jsonRecordWriter([{ name: 'value', type }], timeZone)([value]);
  return {
    attribute: name,
    ...(JSON.parse(written) as object),
    expression: formula?.expression,
    values: formula?.ingredients.map(({ label, text, count }) => ({ name: label, value: text, count })),
  };
}
