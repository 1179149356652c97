import type { Actor } from '../../platform/context.js';
import type { TextRow } from '../../platform/database/database.js';
import { isText } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';
import type { Attribute, Model, Table } from '../model.js';
import { shown } from '../reading/shown.js';
import type { StoredRecord } from '../reading/versions.js';
import type { Pin } from '../storage/pin.js';
import type { Change } from './change.js';

/** What the steps of one table's save share. The table is locked. */
export interface Editing {
  readonly model: Model;
  readonly table: Table;
  /** The stored ones, in the order of a draft's values. */
  readonly attributes: readonly Attribute[];
  readonly pinned: Pin;
  readonly actor: Actor;
  readonly time: string;
}

/** A record as a save would leave it. */
export interface Draft {
  /** Its change's place in the save, from 0. */
  readonly index: number;
  readonly change: Change;
  /** Null for an insert. */
  readonly old: StoredRecord | null;
  readonly values: TextRow;
}

export function changesValue({ old, values }: Draft, at: number): boolean {
  return values[at] !== (old?.values[at] ?? null);
}

/** The places of the key's attributes among a draft's values. */
export function keyPlaces({ attributes }: Editing): number[] {
  return attributes.flatMap(({ primaryKey }, at) => (primaryKey ? at : []));
}

/** A value inside a message. */
export function wordValue({ model }: Editing, attribute: Attribute, value: string | null | undefined): string {
  const text = shown(attribute, value, model.system);
  if (text === null) return 'empty';
  return isText(attribute.type) ? quoted(text) : text;
}

/** `Code = "A"`, or `UID 7` where there is no key. Null for a new record that has neither. */
export function nameOf(editing: Editing, values: TextRow, uid?: string): string | null {
  const key = editing.attributes.flatMap((attribute, at) =>
    attribute.primaryKey && values[at] != null
      ? `${attribute.name} = ${wordValue(editing, attribute, values[at])}`
      : [],
  );
  if (key.length > 0) return key.join(', ');
  return uid === undefined ? null : `UID ${uid}`;
}
