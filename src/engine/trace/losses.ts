import type { PastInput, PastRun } from './past-run.js';
import { Traits } from './traits.js';

/** Why a pipe no longer gives exactly what it gave in the run, in sentences. */
export function lossesOf(run: PastRun, { holds, source, fate, altered, feeds = [] }: PastInput): string[] {
  const { name } = source;
  if (holds === 'collector') return [`${name} is a collector, and kept none of the records that it gave.`];
  if (holds === 'deleted') return ['The table that this pipe read has been deleted.'];
  if (holds === 'inMemory') {
    const draws = new Traits(run, source).hasUnrepeatable;
    const own = `${name} is In Memory and uses random(), a sequence or _user, so it may not give the same records again.`;
    return [...(draws ? [own] : []), ...feeds.flatMap((feed) => lossesOf(run, feed))];
  }
  return [
    fate.deleted && `Retention has deleted records of ${name} that the run read.`,
    fate.purged && `Records of ${name} that the run read were rolled back, and have been purged.`,
    fate.overwritten && `Records of ${name} have been overwritten or deleted in place since the run read them.`,
    altered.size > 0 && `${[...altered].join(', ')} of ${name} has been deleted or given another type since the run.`,
  ].filter((each) => each !== false);
}
