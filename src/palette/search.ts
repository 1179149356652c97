import { byName, isTable, type Definitions, type ModelObject, type RootObject } from '../model/definitions.js';
import { privilegeFor, type ObjectType } from '../model/object-type.js';
import { childTypesOf, objectsOf, rootsOf } from '../model/object-types.js';
import { FILE_TYPES } from '../model/registry.js';
import type { Actor } from '../platform/context.js';
import { may, viewable } from '../platform/permissions.js';
import { summaryOf } from '../records/table-summary.js';
import { hasData } from '../repository/repository.service.js';
import { listedViews, standsInForViews } from '../view/listed-views.js';
import { COMMANDS, commandsFor } from './commands.js';
import type { Entry } from './entry.js';

const MOST_SHOWN = 30;
const MOST_WORDS = 12;

/** An entry with its words folded, ready to match. */
interface Indexed {
  readonly entry: Entry;
  /** Of a child, which may have Access Permissions of its own. */
  readonly id?: number;
  readonly name: string;
  /** Its name and its other words. */
  readonly own: string;
  /** Those, its owner and its kind. */
  readonly all: string;
}

interface RootIndex {
  readonly root: Indexed;
  readonly children: readonly Indexed[];
  /** Those that anyone can open. */
  readonly views: readonly Indexed[];
  readonly commands: readonly Indexed[];
}

export interface Found {
  readonly entries: readonly Entry[];
  readonly more: number;
}

const GENERAL = COMMANDS.map(indexed);

/** A change to the model shares the objects that it leaves alone, so only the changed ones are indexed again. */
const indexes = new WeakMap<RootObject, RootIndex>();

/** What the actor may use that matches every word, best first. `currentId` is the table on the screen, if any. */
export function search(model: Definitions, actor: Actor, text: string, currentId?: number): Found {
  const words = folded(text).split(/\s+/).filter(Boolean).slice(0, MOST_WORDS);
  const phrase = words.join(' ');
  const ranks: Entry[][] = [];
  const consider = ({ entry, name, own, all, id }: Indexed, nearness: number): void => {
    if (id !== undefined && !may(actor, 'view', id)) return;
    if (!actor.privileges.includes(entry.needs) || !words.every((word) => all.includes(word))) return;
    // Or a table's name would bring up everything in it.
    if (entry.owner && words.length > 0 && !words.some((word) => own.includes(word))) return;
    (ranks[closeness(name, phrase, words) * 3 + nearness] ??= []).push(entry);
  };

  const designs = actor.privileges.includes('design');
  for (const command of GENERAL) consider(command, 1);
  for (const type of FILE_TYPES) {
    for (const object of viewable(actor, byName(rootsOf(type, model)))) {
      const { root, children, views, commands } = indexOf(type, object);
      const isCurrent = object.id === currentId;
      if (!designs || words.length > 0) for (const view of views) consider(view, 0);
      if (!designs && !standsInForViews(model, object.applicationId)) continue;
      // Another table's command is offered only once a word names that table.
      const naming = words.filter((word) => root.name.includes(word));
      for (const command of isCurrent || naming.length > 0 ? commands : []) {
        if (isCurrent) consider(command, 0);
        else if (naming.some((word) => !command.own.includes(word))) consider(command, 2);
      }
      if (words.length === 0) continue;
      consider(root, 0);
      for (const child of children) consider(child, isCurrent ? 1 : 2);
    }
  }
  const entries = ranks.flat();
  // With nothing typed, every command is listed.
  const most = MOST_SHOWN + (words.length === 0 ? GENERAL.length : 0);
  return { entries: entries.slice(0, most), more: Math.max(0, entries.length - most) };
}

function closeness(name: string, phrase: string, words: readonly string[]): number {
  if (name === phrase) return 0;
  if (name.startsWith(phrase)) return 1;
  if (words.every((word) => name.includes(word))) return 2;
  return words.some((word) => name.startsWith(word)) ? 3 : 4;
}

function indexOf(type: ObjectType, root: RootObject): RootIndex {
  const known = indexes.get(root);
  if (known) return known;
  const entryOf = (of: ObjectType, object: ModelObject): Entry => {
    const { name, label, icon } = of.declaration;
    const go = of.address?.(object);
    const action = go ? { go } : { tab: `/tabs/${name}/${object.id}` };
    return { name: object.name, kind: label, icon, needs: privilegeFor(of), action };
  };
  const own = entryOf(type, root);
  const isData = isTable(root) && hasData(type);
  const views = isTable(root) ? listedViews(root) : [];
  const index = {
    root: indexed(isData ? { ...own, icon: summaryOf(root).icon, needs: 'view' } : own),
    children: childTypesOf(type).flatMap((childType) =>
      objectsOf(childType, root)
        .filter(({ id }) => !views.some((view) => view.id === id))
        .map((child) => ({ ...indexed({ ...entryOf(childType, child), owner: root.name }), id: child.id })),
    ),
    views: views.map(({ id, name, icon, address: go }) => ({
      ...indexed({ name, icon, kind: 'View', owner: root.name, needs: 'view', action: { go } }),
      id,
    })),
    commands: isData ? commandsFor(root).map(indexed) : [],
  };
  indexes.set(root, index);
  return index;
}

function indexed(entry: Entry): Indexed {
  const name = folded(entry.name);
  const own = `${name} ${entry.also ?? ''}`;
  const kind = entry.kind === 'Command' ? '' : entry.kind;
  return { entry, name, own, all: `${own} ${folded(`${entry.owner ?? ''} ${kind}`)}` };
}

/** Without letter case or accents. */
function folded(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
}
