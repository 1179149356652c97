import { posix } from 'node:path';
import type { FileLine } from '../engine/collecting/origin.js';
import type { Inputs, Step, TracedRecord } from '../engine/trace/step.js';
import { MOST_RECORDS, type Tree } from '../engine/trace/tree.js';

export interface FilePlace {
  readonly file: string;
  readonly line: number;
  /** For a collected file: where it was, with its place in any archive. */
  readonly path?: string;
}

/** A record of a tree, as the command line and the API give it. */
export interface TraceNode {
  readonly table: string;
  readonly pipe?: string;
  /** Undefined for a collector's, which is not kept. */
  readonly record?: TracedRecord;
  /** Undefined where the tree stops short of it. */
  readonly step?: Step;
  readonly place?: FilePlace;
  readonly pipes: readonly Inputs[];
  readonly inputs: readonly TraceNode[];
  readonly before?: TraceNode;
  readonly notes: readonly string[];
}

export function placeOf({ path, entry, line }: FileLine): FilePlace {
  return { file: posix.basename(entry || path), line, path: entry ? `${path}/${entry}` : path };
}

/** A record that several others read stands under each of them, so the limits are held again here. */
export function unfold(tree: Tree, depth: number): TraceNode {
  let count = 0;
  const nodeOf = (record: TracedRecord, known: Step | undefined, level: number, pipe?: string): TraceNode => {
    const step = level < depth && count < MOST_RECORDS ? known : undefined;
    const bare = { table: record.tableName, pipe, record, step, pipes: [], inputs: [], notes: [] };
    count += 1;
    if (!step) return bare;
    const below = (each: TracedRecord, name?: string): TraceNode => nodeOf(each, tree.stepOf(each), level + 1, name);
    const before = step.before && below(step.before.record);
    // A comment or an owner is added to a record, and leaves it as it came.
    if (before?.step && step.recordset.keptOnly && !step.cell)
      return { ...before, pipe, record, step, notes: [...step.notes, ...before.notes] };
    const collected = step.inputs.find(({ line, total }) => line && total === 1)?.line;
    const isOnlyCollected = step.inputs.every(({ records }) => records.length === 0);
    const inputs = step.inputs.flatMap(({ records, line, pipe: name, tableName }): TraceNode[] =>
      line && !(isOnlyCollected && collected)
        ? [{ table: tableName, pipe: name, place: placeOf(line), pipes: [], inputs: [], notes: [] }]
        : records.map((each) => below(each, name)),
    );
    const notes = [
      ...step.notes,
      ...step.inputs.flatMap((each) => each.notes.map((note) => `Pipe ${each.pipe}: ${note}`)),
    ];
    const { origin } = step;
    const place = origin.kind === 'file' ? { file: origin.file, line: origin.line } : collected && placeOf(collected);
    return { ...bare, place, pipes: step.inputs, inputs, before, notes };
  };
  return nodeOf(tree.root.record, tree.root, 0);
}
