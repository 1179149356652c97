import type { Collectors } from '../collecting/collectors.js';

/** How a run reaches what lies beyond the database. */
export interface Outside {
  readonly collectors: Collectors;
}
