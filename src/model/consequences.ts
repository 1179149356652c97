import { followNamedFilters } from '../filter/named-filter.js';
import type { Database } from '../platform/database/database.js';
import { fieldsOf, isShown } from '../property-tab/declaration.js';
import { hasInputs } from '../table/audit-manual-changes.js';
import { TABLE_TYPE } from '../table/table.type.js';
import { followAuditing } from './auditing.js';
import { withTable, type Definitions, type TableDefinition } from './definitions.js';
import { documentOf, tableDocument } from './documents.js';
import { childTypesOf, objectsOf } from './object-types.js';

/** Makes what follows from a change to a table. Those in `verbatim` came whole from a file, and mean what they say. */
export async function followConsequences(
  db: Database,
  before: Definitions,
  edited: Definitions,
  verbatim: ReadonlySet<number>,
): Promise<Definitions> {
  let model = edited;
  for (const changed of edited.tables.values()) {
    const old = before.tables.get(changed.id);
    if (old === changed || changed.kind !== TABLE_TYPE.declaration.name) continue;
    const isVerbatim = verbatim.has(changed.id);
    const table = isVerbatim ? changed : withoutHiddenSettings(model, old, withRangeSettled(old, changed));
    model = withTable(model, await followAuditing(db, model, old, table, verbatim));
  }
  return followNamedFilters(model);
}

/** A table that was begun for typing into, and turns out to be computed or imported, must not add up. */
function withRangeSettled(old: TableDefinition | undefined, table: TableDefinition): TableDefinition {
  if (!table.rangeAssumed) return table;
  const chosen = table.supersedePipeId !== null || (old && old.defaultDataRange !== table.defaultDataRange);
  if (chosen) return { ...table, rangeAssumed: false };
  const isImported = table.attributes.some(({ typeInferred }) => typeInferred);
  return isImported || hasInputs(table) ? { ...table, rangeAssumed: false, defaultDataRange: 'latest' } : table;
}

/** A change of Table Type, say, hides fields of its pipes. What cannot be seen must have no effect. */
function withoutHiddenSettings(
  model: Definitions,
  old: TableDefinition | undefined,
  table: TableDefinition,
): TableDefinition {
  if (!old || (['type', 'period', 'storageType'] as const).every((key) => old[key] === table[key])) return table;
  const parent = tableDocument(table);
  const lists = childTypesOf(TABLE_TYPE).map((type) => {
    const children = objectsOf(type, table).map((object) => {
      const own = documentOf(model, { type, root: table, object });
      const hidden = fieldsOf(type.declaration).filter((field) => !isShown(field, own, parent));
      return { ...object, ...Object.fromEntries(hidden.map((field) => [field.property, field.default])) };
    });
    return [type.list.key, children] as const;
  });
  return { ...table, ...Object.fromEntries(lists) };
}
