import { distance } from 'fastest-levenshtein';

export const MAX_NAME_LENGTH = 128;

/** Names ignore letter case: two are the same name when their keys are equal. */
export function nameKey(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

export function findNamed<T extends { readonly name: string }>(items: readonly T[], name: string): T | undefined {
  const key = nameKey(name);
  return items.find((item) => nameKey(item.name) === key);
}

/** ` Did you mean "X"?` where one of the names is near, and otherwise nothing. */
export function suggestion(misspelt: string, names: readonly string[]): string {
  const key = nameKey(misspelt);
  const [nearest] = names
    .map((name) => ({ name, edits: distance(key, nameKey(name)) }))
    .filter(({ edits }) => edits <= Math.max(1, Math.ceil(key.length / 3)) && edits < key.length)
    .sort((a, b) => a.edits - b.edits);
  return nearest ? ` Did you mean "${nearest.name}"?` : '';
}
