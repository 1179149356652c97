export const ATTRIBUTES = [
  { name: 'Id', type: 'integer' },
  { name: 'Code', type: 'string' },
  { name: 'Day', type: 'date' },
  { name: 'Qty', type: 'integer' },
];

export const present = (list) => list.filter((value) => value !== null);
const reduced = (combine) => (list) => (present(list).length > 0 ? present(list).reduce(combine) : null);
export const sum = reduced((a, b) => a + b);
export const min = reduced((a, b) => (a < b ? a : b));
export const max = reduced((a, b) => (a > b ? a : b));
export const column = (records, name) => records.map((record) => record[name]);

/** Nulls come last in either direction. */
function compare(a, b, descending = false) {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return a < b === descending ? 1 : -1;
}

/** By keys such as `Day desc`. Ties keep their order. */
export function sorted(records, keys) {
  const parts = keys.map((key) => key.split(' '));
  return records.toSorted((a, b) => parts.map(([name, desc]) => compare(a[name], b[name], !!desc)).find(Boolean) ?? 0);
}

/** The items that share a key, which is a list, in the keys' order. */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(JSON.stringify(key)) ?? { key, items: [] };
    group.items.push(item);
    groups.set(JSON.stringify(key), group);
  }
  return [...groups.values()]
    .sort((a, b) => a.key.map((part, at) => compare(part, b.key[at])).find(Boolean) ?? 0)
    .map((group) => group.items);
}

export function tally(counts, name, found) {
  counts[name][['none', 'one'][found] ?? 'several']++;
}
