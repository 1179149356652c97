import { byName, tablesByName, type Definitions, type TableDefinition } from '../model/definitions.js';
import type { Actor } from '../platform/context.js';
import { viewable } from '../platform/permissions.js';
import { DISPLAY_TYPES } from './display-types.js';
import { formTablesOf } from './resolve.js';

export interface ListedView {
  readonly id: number;
  readonly name: string;
  readonly description: string | null;
  readonly kind: string;
  readonly icon: string;
  readonly address: string;
  /** Its filter reads `_form`, so it serves only as a Selection View. */
  readonly needsForm: boolean;
}

/** An application as those who work in it see it. */
export interface Folder {
  /** Null holds what is in no application. */
  readonly id: number | null;
  readonly name: string | null;
  readonly description: string | null;
  readonly views: readonly ListedView[];
}

export function everyView(table: TableDefinition): ListedView[] {
  return table.views.map((view) => {
    const [{ id, name, description }, { label: kind, icon }] = [view, DISPLAY_TYPES[view.displayType]];
    return {
      id,
      name,
      description,
      kind,
      icon,
      address: `/views/${id}`,
      needsForm: formTablesOf({ table, view }).length > 0,
    };
  });
}

/** Those that can be opened by themselves. */
export function listedViews(table: TableDefinition): ListedView[] {
  return everyView(table).filter(({ needsForm }) => !needsForm);
}

const known = new WeakMap<Definitions, readonly Folder[]>();

/** The applications that have views. Those who cannot design see these views there, and none of their tables. */
function foldersOf(model: Definitions): readonly Folder[] {
  const folders = known.get(model) ?? gathered(model);
  known.set(model, folders);
  return folders;
}

export function foldersFor(model: Definitions, actor: Actor): Folder[] {
  return foldersOf(model)
    .map((folder) => ({ ...folder, views: viewable(actor, folder.views) }))
    .filter(({ views }) => views.length > 0);
}

function gathered(model: Definitions): Folder[] {
  const tables = tablesByName(model).filter(({ views }) => views.length > 0);
  return [...byName(model.applications), { id: null, name: null, description: null }]
    .map(({ id, name, description }) => ({
      ...{ id, name, description },
      views: tables.filter(({ applicationId }) => applicationId === id).flatMap(listedViews),
    }))
    .filter(({ views }) => views.length > 0);
}

/** Where an application has no view yet, its tables stand in, each with its default view of all attributes. */
export function standsInForViews(model: Definitions, applicationId: number | null | undefined): boolean {
  return !foldersOf(model).some(({ id }) => id === (applicationId ?? null));
}
