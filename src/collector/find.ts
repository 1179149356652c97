import { isCollector } from '../engine/collecting/collector.js';
import { tableWithId, type Definitions } from '../model/definitions.js';
import { NotFoundError } from '../platform/user-error.js';
import type { CollectorDefinition } from './collector.type.js';

export function collectorWithId(model: Definitions, id: number): CollectorDefinition {
  const table = tableWithId(model, id);
  if (!isCollector(table)) throw new NotFoundError(`${table.name} is not a collector.`);
  return table;
}
