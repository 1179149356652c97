import {
  fixedAttributes,
  needsAuditing,
  whyFixedRecords,
  whyNoInserts,
  whyReadOnly,
} from '../engine/changes/editable.js';
import type { Attribute, Model, Table } from '../engine/model.js';
import type { Actor } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { targetsAddress } from '../relationship/addresses.js';
import { typeName } from '../table/attribute-types.js';

export interface EditableColumn {
  readonly id: number;
  readonly name: string;
  /** Why it cannot be typed into. */
  readonly fixed?: string;
  readonly choices: readonly string[];
  readonly multiline: boolean;
  /** For a foreign key, where its search box finds records. */
  readonly targets?: string;
}

/** What the grid's script and a record's form need to know to offer editing. */
export interface EditingView {
  readonly name: string;
  readonly columns: readonly EditableColumn[];
  readonly addsRecords: boolean;
  readonly deletesRecords: boolean;
  /** The first edit must turn on Audit Manual Changes. */
  readonly needsAuditing: boolean;
}

/** Null where this user can change nothing in the table. */
export function editingView(
  model: Model,
  table: Table,
  actor: Actor,
  attributes: readonly Attribute[],
): EditingView | null {
  if (!actor.privileges.includes('edit') || !may(actor, 'change', table) || whyReadOnly(table)) return null;
  const fixed = fixedAttributes(model, table);
  return {
    name: table.name,
    columns: attributes.map(({ id, name, type, choices }) => ({
      id,
      name,
      fixed: fixed.get(id),
      choices: type === 'trueFalse' && choices.length === 0 ? ['true', 'false'] : choices,
      multiline: type === 'bigstring' && !targetsAddress(model, table, id),
      targets: targetsAddress(model, table, id),
    })),
    addsRecords: whyNoInserts(table) === null,
    deletesRecords: whyFixedRecords(table) === null,
    needsAuditing: needsAuditing(table),
  };
}

export function typeLabel({ type, holds, kept }: Pick<Attribute, 'type' | 'holds' | 'kept'>, timeZone: string): string {
  return [typeName({ type, holds }), type === 'datetime' && timeZone, kept && 'Kept'].filter(Boolean).join(', ');
}

/** Those who only use a view are spared the model's words: of a type they need no more than the time zone. */
export function isForUsers({ privileges }: Actor, viewId: number | null | undefined): boolean {
  return viewId != null && !privileges.includes('design');
}
