import type { Client } from './client.js';
import type { Journal } from './journal.js';
import type { Random } from './random.js';

export interface Desk {
  readonly client: Client;
  readonly journal: Journal;
  readonly random: Random;
  /** Different for each turn of each user. */
  readonly name: string;
  /** The records in a large file. */
  readonly rows: number;
}

/** One turn of a user, who does the same again after a pause. */
export type Turn = (desk: Desk) => Promise<void>;

/** How a change is refused while a run, an import or a download has the table. */
export const BUSY = /is in use by|is being run/;
