import { conditionsOf } from '../engine/filter/filter.js';
import { readableAttributes, type Problem } from '../engine/model.js';
import type { Definitions, TableDefinition } from './definitions.js';

/** The fields that hold the id of a pipe, an attribute, a sequence or a file table that the model lacks. */
export function danglingReferences(model: Definitions): Problem[] {
  return [...model.tables.values()].flatMap((table) => {
    const found: Problem[] = [];
    const report = (objectId: number, property: string, message: string): void =>
      void found.push({ tableId: table.id, objectId, property, message });
    const { id, supersedePipeId, primaryKeySequenceId, deleteFilter, pipes } = table;
    if (supersedePipeId !== null && !pipes.some((pipe) => pipe.id === supersedePipeId))
      report(id, 'supersedePipeId', 'Supersede Items on Pipe names a pipe that it would no longer have.');
    if (primaryKeySequenceId !== null && !model.sequences.has(primaryKeySequenceId))
      report(id, 'primaryKeySequenceId', 'Primary Key Generator Sequence names a sequence that would be gone.');
    if (lacksAny(table, conditionsOf(deleteFilter)))
      report(id, 'deleteFilter', 'Apply Delete Filter uses an attribute that it would no longer have.');
    for (const { id: attributeId, fileTableId } of table.attributes) {
      if (fileTableId !== null && !model.tables.has(fileTableId))
        report(attributeId, 'fileTableId', 'File Table names a file table that would be gone.');
    }
    for (const pipe of pipes) {
      const source = model.tables.get(pipe.sourceId);
      for (const property of ['attributes', 'aggregates'] as const) {
        if (source && lacksAny(source, pipe[property]))
          report(pipe.id, property, `Its ${property} use an attribute that ${source.name} would no longer have.`);
      }
    }
    return found;
  });
}

function lacksAny(table: TableDefinition, uses: readonly { attributeId: number }[]): boolean {
  if (uses.length === 0) return false;
  const known = new Set(readableAttributes(table).map(({ id }) => id));
  return uses.some(({ attributeId }) => !known.has(attributeId));
}
