import { suggestion } from '../platform/names.js';
import { fieldsOf, keyOf, type Declaration, type Document } from '../property-tab/declaration.js';
import type { DocumentProblem } from '../property-tab/document.js';

export function isDocument(value: unknown): value is Document {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The way to a key in a file's entry, where some stand under another, as `keepDays` does under `retention`. */
export function pathTo(declaration: Declaration, key: string): string[] {
  const { within, spread } = fieldsOf(declaration).find((field) => keyOf(field) === key) ?? {};
  return spread ? [] : within ? [within, key] : [key];
}

/** As `pathTo`, for a stored object's property. */
export function pathToProperty(declaration: Declaration, property: string): string[] {
  const field = fieldsOf(declaration).find((each) => each.property === property);
  return field ? pathTo(declaration, keyOf(field)) : [property];
}

export function nested(declaration: Declaration, document: Document): Document {
  const entry: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(document)) {
    const [first, inner] = pathTo(declaration, key);
    if (first === undefined) Object.assign(entry, value);
    else entry[first] = inner ? { ...(entry[first] as Document | undefined), [inner]: value } : value;
  }
  return entry;
}

export function flattened(
  declaration: Declaration,
  entry: Document,
): { document: Document; problems: DocumentProblem[] } {
  const problems: DocumentProblem[] = [];
  const refuse = (path: string[], message: string): [] => (problems.push({ path, message }), []);
  const pairs = Object.entries(entry).flatMap(([key, value]): [string, unknown][] => {
    const [outer, inner] = pathTo(declaration, key);
    if (outer === undefined) return refuse([key], `"${key}" is not a known key: put what it holds beside "name".`);
    const whole = fieldsOf(declaration).find(({ spread }) => spread?.includes(key));
    if (whole)
      return [
        [keyOf(whole), Object.fromEntries(Object.entries(entry).filter(([part]) => whole.spread?.includes(part)))],
      ];
    if (inner) return refuse([key], `"${key}" belongs under "${outer}".`);
    const members = fieldsOf(declaration).flatMap((field) => (field.within === key ? [keyOf(field)] : []));
    if (members.length === 0) return [[key, value]];
    if (!isDocument(value)) return refuse([key], `"${key}" must have keys and values, among: ${members.join(', ')}.`);
    return Object.entries(value).flatMap(([member, held]): [string, unknown][] =>
      members.includes(member)
        ? [[member, held]]
        : refuse([key, member], `"${member}" is not a known key.${suggestion(member, members)}`),
    );
  });
  return { document: Object.fromEntries(pairs), problems };
}
