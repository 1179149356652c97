import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Call } from './operation.js';

export const MOST_WAIT_SECONDS = 300;

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [10, 500];

export const WAIT = z
  .int()
  .min(0)
  .max(MOST_WAIT_SECONDS)
  .default(0)
  .describe(`Seconds to wait for the work to end, up to ${MOST_WAIT_SECONDS}.`);

/** Looks until the work has ended, the time is up or the client has gone. It holds no connection meanwhile. */
export async function waitFor<State>(
  { query, request }: Call<{ wait: number }>,
  look: () => Promise<State>,
  hasEnded: (state: State) => boolean,
): Promise<State> {
  const began = performance.now();
  let state = await look();
  while (!hasEnded(state)) {
    const waited = performance.now() - began;
    const left = query.wait * 1000 - waited;
    if (left <= 0) break;
    // So the answer is late by a tenth at most.
    await sleep(Math.min(Math.max(waited / 10, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS, left));
    if (request.socket.destroyed) break;
    state = await look();
  }
  return state;
}
