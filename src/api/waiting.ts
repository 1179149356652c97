import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Call } from './operation.js';

export const MOST_WAIT_SECONDS = 300;

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [20, 500];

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
  const deadline = performance.now() + query.wait * 1000;
  let state = await look();
  for (let pause = FIRST_PAUSE_MS; !hasEnded(state); pause = Math.min(pause * 1.3, LONGEST_PAUSE_MS)) {
    const left = deadline - performance.now();
    if (left <= 0) break;
    await sleep(Math.min(pause, left));
    if (request.socket.destroyed) break;
    state = await look();
  }
  return state;
}
