import { uploadsOnly } from '../engine/changes/editable.js';
import { storesNothing } from '../engine/collecting/collector.js';
import { enabledPipes, isComputed, readableAttributes, type Attribute, type Table } from '../engine/model.js';
import { tablesByName, type Definitions, type TableDefinition } from '../model/definitions.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { findNamed, suggestion } from '../platform/names.js';
import { requirePermission } from '../platform/permissions.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { NAME } from '../property-tab/kinds/simple.js';
import type { ImportChoices } from './import-request.js';

/** The existing table that the file goes into, if there is one. */
export function destination(context: Context, model: Definitions, choices: ImportChoices): TableDefinition | undefined {
  const name = NAME.safeParse(choices.tableName);
  if (!name.success) throw new UserError(`The table's name ${name.error.issues[0]?.message}`);
  const table = findNamed(tablesByName(model), name.data);
  if (choices.chosenId !== undefined && choices.chosenId !== (table?.id ?? null)) {
    throw new UserError(
      `A table named ${name.data} has been made, renamed or deleted meanwhile. Nothing was imported.`,
    );
  }
  requirePrivilege(context, table?.attributes.length ? 'edit' : 'design');
  if (table) requirePermission(context, 'change', table);
  if (table) requireSuitable(table, choices);
  return table;
}

/** A table that reads itself starts from the records that it is given, such as opening balances. */
export function takesFiles(table: Table): boolean {
  const readsItself = enabledPipes(table).some(({ sourceId }) => sourceId === table.id);
  return (
    !table.holdsFiles &&
    !table.collects &&
    !table.exports &&
    table.storageType !== 'inMemory' &&
    (!isComputed(table) || readsItself)
  );
}

function requireSuitable(table: TableDefinition, { append, key, force }: ImportChoices): void {
  const { name } = table;
  if (table.collects) throw new UserError(storesNothing(table));
  if (table.exports) throw new UserError(`${name} is an exporter, so it cannot take a file.`);
  if (table.holdsFiles) throw new UserError(uploadsOnly(table));
  if (table.storageType === 'inMemory')
    throw new UserError(`The Storage Type of ${name} is In Memory, so it stores no records and cannot take a file.`);
  if (key?.length && table.period !== 'transactional')
    throw new UserError(`Only a table whose Period is Transactional can be updated by key, and ${name} is not one.`);
  if (!takesFiles(table) && !key?.length && !force) {
    throw new UserError(
      `${name} is computed from its pipes, and a file's records would pass for its results. Import into one of its inputs, update it by key, or force the import.`,
    );
  }
  if (append && table.defaultDataRange === 'latest') {
    throw new UserError(
      `The Default Data Range of ${name} is Latest, so each import replaces its records. Set it to All to append.`,
    );
  }
}

export function keyAttributesNamed(table: Table, names: readonly string[] = []): Attribute[] {
  const attributes = readableAttributes(table);
  const key = names.map((name) => {
    const attribute = findNamed(attributes, name.trim());
    if (attribute) return attribute;
    const known = attributes.map((each) => each.name);
    throw new UserError(`${table.name} has no attribute ${quoted(name)} to update by.${suggestion(name, known)}`);
  });
  return [...new Set(key)];
}
