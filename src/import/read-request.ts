import { AUDIT_ATTRIBUTES, auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { isSupplied, soundRules } from '../engine/changes/rules.js';
import { readableAttributes, UID, type Attribute } from '../engine/model.js';
import type { FileAttribute, ReadRequest } from '../formats/table-reader.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { Database } from '../platform/database/database.js';
import { scratchFolder } from '../platform/files/data-files.js';
import type { Settings } from '../platform/settings.js';
import { keyAttributesNamed } from './destination.js';
import type { ImportChoices } from './import-request.js';
import { keptChoices } from './kept-choices.js';

/** An attribute of the table as the reader is told of it. A load gives back the very objects that it was given. */
export type TableAttribute = Attribute & FileAttribute;

export type TableReading = Omit<ReadRequest, 'path' | 'fileName'>;

/** How a file is read for a table, or for a new one: the preview and the load must agree. */
export async function tableReading(
  db: Database,
  settings: Settings,
  model: Definitions,
  table: TableDefinition | undefined,
  choices: ImportChoices,
): Promise<TableReading> {
  const reading = {
    options: choices.options,
    systemTimeZone: model.system.timeZone,
    rejectsBadRows: choices.skipBadRows,
    scratchFolder: scratchFolder(settings),
  };
  if (!table?.attributes.length) return { ...reading, generatedNames: AUDIT_ATTRIBUTES.map(({ name }) => name) };
  const key = keyAttributesNamed(table, choices.key);
  const audit = auditAttributesOf(table);
  // One that a file made, under the name of an audit attribute, holds that file's own data.
  const inferred = new Set<Attribute>(table.attributes.filter(({ typeInferred }) => typeInferred));
  const isGenerated = (attribute: Attribute): boolean =>
    !key.includes(attribute) &&
    (attribute === UID || (table.auditManualChanges && audit.has(attribute) && !inferred.has(attribute)));
  const readable = readableAttributes(table);
  const attributes = readable
    .filter((attribute) => !isGenerated(attribute))
    .map((attribute): TableAttribute => {
      const typeInferred = inferred.has(attribute);
      const isOwn = key.includes(attribute) || (typeInferred && audit.has(attribute));
      return { ...attribute, typeInferred, optional: !isOwn && isSupplied(model, table, attribute) };
    });
  return {
    ...reading,
    attributes,
    generatedNames: readable.filter(isGenerated).map(({ name }) => name),
    kept: choices.forget ? undefined : (await keptChoices(db, table))?.options,
  };
}

/** Of the attributes that a file has, those whose values it decides. */
export function givenAttributes(model: Definitions, table: TableDefinition, ids: readonly number[]): Attribute[] {
  const { formulas } = soundRules(model, table);
  return table.attributes.filter((attribute) => ids.includes(attribute.id) && !formulas.has(attribute));
}
