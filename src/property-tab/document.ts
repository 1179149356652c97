import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { FieldChange, StoredValue } from '../platform/audit/audit-entry.entity.js';
import { suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import {
  fieldsOf,
  fieldValues,
  isShown,
  keyOf,
  referencesFor,
  type Declaration,
  type Document,
  type Field,
  type References,
} from './declaration.js';

export interface DocumentProblem {
  /** The key at fault, then the way into its value. */
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export interface Reading {
  /** By the entity's properties. Whole only where there are no problems. */
  readonly values: Readonly<Record<string, unknown>>;
  readonly problems: readonly DocumentProblem[];
}

/** Checks a document and turns it into an object's values. `parent` is the document of the object that it belongs to. */
export function readDocument(
  declaration: Declaration,
  written: Document,
  references: References,
  parent: Document,
): Reading {
  const document = withImplied(declaration, written);
  const fields = fieldsOf(declaration);
  const keys = fields.map(keyOf);
  const problems: DocumentProblem[] = Object.keys(document)
    .filter((key) => !keys.includes(key))
    .map((key) => ({ path: [key], message: `"${key}" is not a known key.${suggestion(key, keys)}` }));
  const values: Record<string, unknown> = {};
  for (const field of fields) {
    const read = readField(field, document[keyOf(field)], references);
    if (!('value' in read)) {
      problems.push(...read.problems);
      continue;
    }
    const shown = isShown(field, document, parent);
    // A secret has no value in the model.
    if (read.value !== undefined) values[field.property] = shown ? read.value : field.default;
    if (!shown && !field.shownWhen?.lenient && !isDeepStrictEqual(read.value, field.default)) {
      problems.push({
        path: [keyOf(field)],
        message: `${field.label} applies only to ${field.shownWhen?.description}.`,
      });
    }
  }
  if (problems.length === 0)
    problems.push(
      ...(declaration.check?.(document, written) ?? []).map(({ key, message }) => ({ path: [key], message })),
    );
  return { values: declaration.toObject?.(values) ?? values, problems };
}

export function withImplied({ implications = [] }: Declaration, document: Document): Document {
  const implied = implications.filter((implication) => implication.when(document));
  return { ...document, ...Object.fromEntries(implied.map(({ key, value }) => [key, value])) };
}

export function withoutImplied({ implications = [] }: Declaration, document: Document): Document {
  const implied = implications.filter((implication) => implication.when(document));
  return without(
    document,
    implied.map(({ key }) => key),
  );
}

/** A posted document as the user means it: what is out of sight does not count, and what follows from the rest does. */
export function asMeant(declaration: Declaration, document: Document, parent: Document): Document {
  const locks = { ...declaration, implications: declaration.implications?.filter(({ because }) => because) };
  return withoutHidden(declaration, withImplied(locks, document), parent);
}

export function without(document: Document, keys: readonly string[]): Document {
  return Object.fromEntries(Object.entries(document).filter(([key]) => !keys.includes(key)));
}

function readField(
  field: Field,
  written: unknown,
  references: References,
): { value: unknown } | { problems: DocumentProblem[] } {
  const key = keyOf(field);
  if (written === undefined || written === '') {
    return 'default' in field
      ? { value: field.default }
      : { problems: [{ path: [key], message: `${field.label} is needed.` }] };
  }
  const parsed = field.kind.schema.safeParse(written);
  if (!parsed.success) return { problems: parsed.error.issues.flatMap((issue) => problemsOf(issue, field, [key])) };
  try {
    return { value: field.kind.resolve(parsed.data, referencesFor(field, references)) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { problems: [{ path: [key], message: error.message }] };
  }
}

function problemsOf(issue: z.core.$ZodIssue, field: Field, within: DocumentProblem['path']): DocumentProblem[] {
  const path = [...within, ...(issue.path as (string | number)[])];
  if (issue.code !== 'unrecognized_keys') return [{ path, message: `${field.label} ${issue.message}` }];
  return issue.keys.map((key) => ({ path: [...path, key], message: `"${key}" is not a known key.` }));
}

export function writeDocument(
  declaration: Declaration,
  object: object,
  references: References,
  parent: Document,
): Document {
  const values = fieldValues(declaration, object);
  const set = fieldsOf(declaration).filter((field) => !isDeepStrictEqual(values[field.property], field.default));
  const entries = set.map(
    (field) => [keyOf(field), field.kind.write(values[field.property], referencesFor(field, references))] as const,
  );
  return withoutHidden(declaration, Object.fromEntries(entries), parent);
}

export function withoutHidden(declaration: Declaration, document: Document, parent: Document): Document {
  const hidden = fieldsOf(declaration).filter((field) => !isShown(field, document, parent));
  // One field may be shown only by another that is itself hidden.
  const set = hidden.map(keyOf).filter((key) => key in document);
  return set.length === 0 ? document : withoutHidden(declaration, without(document, set), parent);
}

/** A field's value in one line, as its tab would show it. */
export function summaryOf(field: Field, document: Document): string {
  const written = writtenOrDefault(field, document);
  return written === undefined ? '' : field.kind.summary(written);
}

/** A default that is a word, a number or a tick is written as itself. Any other is blank. */
export function writtenOrDefault(field: Field, document: Document): unknown {
  return document[keyOf(field)] ?? (typeof field.default === 'object' ? undefined : field.default);
}

/** `old` is the object that `before` was written from. */
export function changesBetween(
  declaration: Declaration,
  before: Document | null,
  after: Document,
  old?: object,
): FieldChange[] {
  return fieldsOf(declaration)
    .filter((field) => !field.positional && !isDeepStrictEqual(before?.[keyOf(field)], after[keyOf(field)]))
    .map((field) => ({
      label: field.label,
      from: before ? summaryOf(field, before) : '',
      to: summaryOf(field, after),
      ...(old && {
        previous: { property: field.property, value: fieldValues(declaration, old)[field.property] as StoredValue },
      }),
    }));
}
