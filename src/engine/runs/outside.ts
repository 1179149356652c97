import type { Collectors } from '../collecting/collectors.js';
import type { Exporters } from '../exporting/exporters.js';

/** How a run reaches what lies beyond the database. */
export interface Outside {
  readonly collectors: Collectors;
  readonly exporters: Exporters;
}
