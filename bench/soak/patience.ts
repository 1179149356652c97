import { setTimeout as sleep } from 'node:timers/promises';

/** Twice the minute within which Millrace promises to recover. */
export const PATIENCE_MS = 120_000;

export class StuckError extends Error {}

/** Tries until it gets something other than undefined or false. */
export async function until<T>(what: string, attempt: () => T | Promise<T>): Promise<Exclude<T, false | undefined>> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await attempt();
    if (result !== undefined && result !== false) return result as Exclude<T, false | undefined>;
    if (Date.now() > giveUpAt) throw new StuckError(`Waited two minutes for ${what}.`);
    await sleep(150);
  }
}
