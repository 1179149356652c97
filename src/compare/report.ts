import { readCauses, type Cause } from '../engine/compare/causes.js';
import type { Comparison } from '../engine/compare/comparison.js';
import { countDifferences, type Counts } from '../engine/compare/differences.js';
import { readMovements, type Movement } from '../engine/compare/movements.js';

/** All that is said of a comparison, apart from its records. */
export interface Report {
  readonly counts: Counts;
  readonly movements: readonly Movement[];
  readonly causes: readonly Cause[];
}

/** The join takes longest, so the rest is read beside it. */
export async function readReport(comparison: Comparison): Promise<Report> {
  const [counts, movements, causes] = await Promise.all([
    countDifferences(comparison),
    readMovements(comparison),
    readCauses(comparison),
  ]);
  return { counts, movements, causes };
}

/** For an input that differs though both runs read the same recordsets. */
export function noteOn({ table, reader, before, after }: Cause): string | null {
  if (table.collects) return 'It was collected afresh for each run.';
  if (!reader || before.count + after.count > 0) return null;
  return 'The same recordsets were read, but their records were changed in place or deleted in between.';
}
