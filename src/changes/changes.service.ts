import { Injectable } from '@nestjs/common';
import type { Change, Save, Saved, TableChanges, Values } from '../engine/changes/change.js';
import { versionsMatching } from '../engine/changes/matching.js';
import { saveChanges } from '../engine/changes/save.js';
import { readableAttributes, type Table } from '../engine/model.js';
import { tableWithId, withTable } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { findNamed, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';

/** Attributes' names, each with a value as it was typed. Empty text stands for null. */
export type Pairs = readonly (readonly [name: string, text: string])[];

export interface NamedChange {
  readonly action: Change['action'];
  readonly where?: Pairs;
  readonly set?: Pairs;
  readonly note?: string;
}

@Injectable()
export class ChangesService {
  constructor(private readonly model: ModelService) {}

  save(context: Context, save: Save): Promise<Saved[]> {
    return saveChanges(context, this.model.source, save);
  }

  async saveTable(context: Context, changes: TableChanges, note?: string | null): Promise<Saved> {
    return (await this.save(context, { tables: [changes], note }))[0] as Saved;
  }

  async turnOnAuditing(context: Context, tableId: number): Promise<void> {
    await this.model.change(context, {
      publish: 'now',
      edit: (model) =>
        Promise.resolve({ model: withTable(model, { ...tableWithId(model, tableId), auditManualChanges: true }) }),
    });
  }

  /** Inserts one record, or updates or deletes all that match. */
  async change(context: Context, tableId: number, { action, where = [], set = [], note }: NamedChange): Promise<Saved> {
    const model = await this.model.current(context);
    const table = tableWithId(model, tableId);
    const [wanted, values] = [valuesOf(table, where), valuesOf(table, set)];
    if (action === 'insert') return this.saveTable(context, { tableId, changes: [{ action, values }] }, note);
    if (wanted.size === 0) throw new UserError(`Say which records to ${action}.`);
    const changes: TableChanges['changes'] = async (db, pinned) =>
      (await versionsMatching(db, model, table, pinned, wanted)).map((version) => ({ action, version, values }));
    return this.saveTable(context, { tableId, changes }, note);
  }
}

export function valuesOf(table: Table, pairs: Pairs): Values {
  const attributes = readableAttributes(table);
  const values = new Map<number, string | null>();
  for (const [name, text] of pairs) {
    const attribute = findNamed(attributes, name.trim());
    if (!attribute) {
      const names = attributes.map((each) => each.name);
      throw new UserError(`${table.name} has no attribute "${name}".${suggestion(name, names)}`);
    }
    if (values.has(attribute.id)) throw new UserError(`${attribute.name} is given twice.`);
    values.set(attribute.id, text === '' ? null : text);
  }
  return values;
}
