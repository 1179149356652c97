import type { Remark } from '../datasource/fields.js';
import { checkTable } from '../engine/analysis/check-table.js';
import { ownScope, readersOf } from '../engine/collecting/check-collectors.js';
import type { Collector, CollectorKind } from '../engine/collecting/collector.js';
import { readableAttributes } from '../engine/model.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { findNamed } from '../platform/names.js';
import { kindOfTable } from '../table/table.type.js';

export type CollectorDefinition = TableDefinition & Collector;

/** What the three kinds of collector share. */
export function collectorType<Definition extends CollectorDefinition>(
  collects: CollectorKind,
  problems: (model: Definitions, collector: Definition) => Remark[],
): Omit<ObjectType<Definition>, 'declaration'> {
  return {
    ...kindOfTable({ auditManualChanges: false }),
    holds: (list) => list === 'attributes',
    fixed: () => ({ collects, pipes: [] }),
    problems,
    scope: (model, collector) => ownScope(model, collector, checkTable),
    tabData: (_context, model, collector) =>
      Promise.resolve({
        isRead: readersOf(model, collector).length > 0,
        variables: readableAttributes(collector).slice(collector.attributes.length),
      }),
  };
}

export function nameClashes(collector: CollectorDefinition): Remark[] {
  return readableAttributes(collector)
    .slice(collector.attributes.length)
    .filter(({ name }) => findNamed(collector.attributes, name))
    .map(({ name }) => ({
      property: 'attributes',
      message: `${name} is one of its variables, so no attribute can have that name.`,
    }));
}
