import type { Remark } from '../datasource/fields.js';
import { checkTable } from '../engine/analysis/check-table.js';
import { TEXT_LABELS, type Exporter, type ExporterKind } from '../engine/exporting/exporter.js';
import { replyScope, textScope } from '../engine/exporting/slots.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { sql } from '../platform/sql.js';
import { kindOfTable } from '../table/table.type.js';
import { listExports } from './listing.js';

const RECENT = 5;

export type ExporterDefinition = TableDefinition & Exporter;

/** What the three kinds of exporter share. */
export function exporterType<Definition extends ExporterDefinition>(
  exports: ExporterKind,
  problems: (model: Definitions, exporter: Definition) => Remark[],
): Omit<ObjectType<Definition>, 'declaration'> {
  return {
    ...kindOfTable({ auditManualChanges: false }),
    holds: (list) => list === 'attributes' || list === 'pipes',
    fixed: () => ({ exports }),
    problems,
    scope(model, exporter, property): ReturnType<typeof replyScope> | undefined {
      const checked = checkTable(model, exporter);
      if (property === 'inputMultiplier') return checked.scopes.get(property);
      if (property === 'successExpression') return replyScope(model);
      return property in TEXT_LABELS ? textScope(model, checked, property) : undefined;
    },
    address: ({ id }) => `/exporters/${id}`,
    tabData: async ({ db }, model, { id }) => ({
      exports: await listExports(db, model, sql`exporter_id = ${id}`, RECENT),
    }),
  };
}
