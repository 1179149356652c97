import type { Change, Seen } from '../changes/change.js';

/** One table's changes from several steps, with one for each record: a delete wins, and so does the later of two values. */
export function combined(steps: readonly (readonly Change[])[]): readonly Change[] {
  if (steps.length === 1) return steps[0] ?? [];
  const inserts: Change[] = [];
  const byVersion = new Map<number, Extract<Change, Seen>>();
  for (const change of steps.flat()) {
    if (change.action === 'insert') {
      inserts.push(change);
      continue;
    }
    const earlier = byVersion.get(change.version);
    if (!earlier || change.action === 'delete') byVersion.set(change.version, change);
    else if (earlier.action === 'update')
      byVersion.set(change.version, { ...change, values: new Map([...earlier.values, ...change.values]) });
  }
  return [...byVersion.values(), ...inserts];
}
