import { keyOf, type Asking, type Step, type TracedRecord } from './step.js';
import type { Tracer } from './trace.js';

/** So many records are explained by one statement. */
const AT_ONCE = 500;

/** A tree stops growing once it lists about this many records. */
export const MOST_RECORDS = 200_000;
export const MOST_DEPTH = 500;

/** A record's step, and those of its inputs in turn. Records that two steps share are explained once. */
export interface Tree {
  readonly root: Step;
  /** Undefined for a record that lies too deep, or beyond `MOST_RECORDS`. */
  stepOf(record: TracedRecord): Step | undefined;
}

const identityOf = (record: TracedRecord): string => `${record.tableId} ${keyOf(record)}`;

/** `depth` counts the steps, the root's included. Beyond the root, whole records are explained. */
export async function growTree(tracer: Tracer, root: Step, depth: number, { size }: Asking): Promise<Tree> {
  const steps = new Map<string, Step>();
  const next = (step: Step): TracedRecord[] => [
    ...step.inputs.flatMap(({ records }) => records),
    ...(step.before ? [step.before.record] : []),
  ];
  let due = next(root);
  let listed = due.length;
  for (let level = 1; level < depth && due.length > 0; level++) {
    const records = [...new Map(due.map((each) => [identityOf(each), each]))].flatMap(([key, each]) =>
      steps.has(key) ? [] : each,
    );
    due = [];
    for (let at = 0; at < records.length && listed < MOST_RECORDS; at += AT_ONCE) {
      const some = records.slice(at, at + AT_ONCE);
      for (const step of await tracer.steps(some, { size: Math.min(size, Math.ceil(MOST_RECORDS / some.length)) })) {
        steps.set(identityOf(step.record), step);
        for (const record of next(step)) due.push(record);
        listed += next(step).length;
      }
    }
  }
  return { root, stepOf: (record) => steps.get(identityOf(record)) };
}
