import pLimit from 'p-limit';

/** Each is flushed to disk, and several share a flush. */
const FILES_AT_ONCE = 8;

/** After a failure it begins no more, and waits for those in hand, so that the caller can clear up. */
export async function forEachFile<T>(files: readonly T[], work: (file: T) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  await pLimit(FILES_AT_ONCE).map(files, async (file) => {
    if (failures.length === 0) await work(file).catch((error: unknown) => failures.push(error));
  });
  if (failures.length > 0) throw failures[0];
}
