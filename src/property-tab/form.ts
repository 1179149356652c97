import { fieldsOf, keyOf, type Declaration, type Document, type Field, type Form } from './declaration.js';
import { summaryOf } from './document.js';

export function documentFromForm(declaration: Declaration, form: Form): Document {
  const entries = fieldsOf(declaration).flatMap((field) => {
    const written = field.kind.fromForm(form, keyOf(field));
    return written === undefined || written === field.default ? [] : [[keyOf(field), written] as const];
  });
  return Object.fromEntries(entries);
}

/** Applies a row button, whose value is `key:action:path`, such as `filter:remove:1.0`. */
export function editRows(declaration: Declaration, document: Document, button: string): Document {
  const [key = '', action = '', path = ''] = button.split(':');
  const kind = fieldsOf(declaration).find((field) => keyOf(field) === key)?.kind;
  if (!kind?.editRows) return document;
  return {
    ...document,
    [key]: kind.editRows(document[key], { action, path: path ? path.split('.').map(Number) : [] }),
  };
}

/** What each field held when a tab was drawn. The form carries it, to tell the user's changes from anyone else's. */
export type Stamp = Readonly<Record<string, string>>;

export function stampOf(declaration: Declaration, document: Document): Stamp {
  return Object.fromEntries(fieldsOf(declaration).map((field) => [keyOf(field), summaryOf(field, document)]));
}

export interface Merged {
  readonly document: Document;
  /** The fields that the user and someone else have both changed, differently. */
  readonly conflicts: readonly Field[];
}

/** The saved document with just the fields that the user changed, so that a save never undoes someone else's. */
export function mergeChanges(declaration: Declaration, opened: Stamp, posted: Document, saved: Document): Merged {
  const [mine, theirs] = [stampOf(declaration, posted), stampOf(declaration, saved)];
  const changed = fieldsOf(declaration).filter((field) => mine[keyOf(field)] !== opened[keyOf(field)]);
  const entries = Object.entries({
    ...saved,
    ...Object.fromEntries(changed.map((field) => [keyOf(field), posted[keyOf(field)]])),
  });
  return {
    document: Object.fromEntries(entries.filter(([, written]) => written !== undefined)),
    conflicts: changed.filter((field) => ![opened, mine].some((stamp) => stamp[keyOf(field)] === theirs[keyOf(field)])),
  };
}
