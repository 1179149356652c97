import { describeRecord } from '../engine/describe-record.js';
import type { SystemSettings } from '../engine/model.js';
import { shown } from '../engine/reading/shown.js';
import type { Cell, TracedRecord } from '../engine/trace/step.js';
import { valueOf } from '../engine/trace/stored-records.js';
import { counted, formatCount } from '../platform/wording.js';
import type { TraceNode } from './nodes.js';
import { CHANGE_WORDS, ownAttributes } from './wording.js';

/** A record to a line, with what went into it indented below. */
export function traceAsText(root: TraceNode, { timeZone }: SystemSettings): string {
  const lines: string[] = [];
  const write = (node: TraceNode, indent: string, lead: string): void => {
    const { table, record, step, pipes, notes, inputs, before } = node;
    const values = record ? `: ${valuesOf(record, timeZone)}` : '';
    lines.push(`${indent}${lead}${table}${values}${originOf(node)}`);
    const unlisted = pipes.flatMap(({ pipe, total, records, line }) =>
      total === 0
        ? `${pipe}: no record`
        : total !== null && total > records.length && !line
          ? `${pipe}: ${formatCount(records.length)} of ${counted(total, 'record')} are listed`
          : [],
    );
    const details = [
      ...(step?.cell ? cellLines(step.cell, timeZone) : []),
      ...notes.map((note) => `! ${note}`),
      ...unlisted,
    ];
    for (const detail of details) lines.push(`${indent}  ${detail}`);
    for (const input of inputs) write(input, `${indent}  `, `${input.pipe} <- `);
    if (before) write(before, `${indent}  `, 'before: ');
  };
  write(root, '', '');
  return lines.join('\n');
}

function valuesOf(record: TracedRecord, timeZone: string): string {
  const attributes = ownAttributes(record);
  const values = attributes.map((each) => {
    const value = valueOf(record, each.id) ?? null;
    return each.type === 'datetime' ? shown(each, value, timeZone) : value;
  });
  return describeRecord(attributes, values);
}

function originOf({ place, step, record }: TraceNode): string {
  const origin = step?.origin;
  const parts = [
    place && `${place.path ?? place.file}, line ${place.line}`,
    origin &&
      'actorName' in origin &&
      `${CHANGE_WORDS[origin.kind].toLowerCase()} by ${origin.actorName} at ${origin.time}`,
    origin && 'note' in origin && origin.note,
    record && !step && 'not opened',
  ].filter((each) => typeof each === 'string');
  return parts.length > 0 ? ` (${parts.join('; ')})` : '';
}

function cellLines(cell: Cell, timeZone: string): string[] {
  const { name, value, formula } = cell;
  const result = value === undefined ? 'not known' : (shown(cell, value, timeZone) ?? 'null');
  if (!formula) return [`${name} is ${result}`];
  return [
    `${name} is ${result}, from ${formula.expression.replace(/\s*\n\s*/g, ' ')}`,
    ...formula.ingredients.map(({ label, text, count }) =>
      count === undefined
        ? `  ${label} = ${text ?? 'null'}`
        : `  ${label} = [${text ?? ''}] (${counted(count, 'value')})`,
    ),
  ];
}
