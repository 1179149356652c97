import { isDeepStrictEqual } from 'node:util';

/** One way in which two stored versions of a table's definition differ. */
export interface DefinitionChange {
  /** Such as "Attribute Net". Null for the table itself. */
  readonly subject: string | null;
  readonly change: 'added' | 'removed' | 'changed';
  readonly field: string | null;
  /** Given where the field holds plain text or a number. */
  readonly before: string | null;
  readonly after: string | null;
}

type Fields = Readonly<Record<string, unknown>>;
type Part = Fields & { readonly id: number; readonly name: string };

/** As `definitionId` stores it. */
export type StoredDefinition = Fields & { readonly attributes: readonly Part[]; readonly pipes: readonly Part[] };

const LABELS: Readonly<Record<string, string>> = {
  sourceId: 'From',
  supersedePipeId: 'Supersede on Pipe',
  dataToRead: 'Data to Read',
  onNoMatch: 'On No Match',
  maxPerGroup: 'Max per Group',
  datasourceId: 'Datasource',
  url: 'URL',
};

export function definitionChanges(before: StoredDefinition, after: StoredDefinition): DefinitionChange[] {
  return [
    ...fieldChanges(null, before, after, ['attributes', 'pipes']),
    ...partChanges('Attribute', before.attributes, after.attributes),
    ...partChanges('Pipe', before.pipes, after.pipes),
  ];
}

function partChanges(noun: string, before: readonly Part[], after: readonly Part[]): DefinitionChange[] {
  const whole = (part: Part, change: 'added' | 'removed'): DefinitionChange => {
    const expression = plain(part.expression);
    const [was, is] = change === 'added' ? [null, expression] : [expression, null];
    return { subject: `${noun} ${part.name}`, change, field: null, before: was, after: is };
  };
  const [earlier, later] = [new Map(before.map((part) => [part.id, part])), new Set(after.map(({ id }) => id))];
  return [
    ...after.flatMap((part) => {
      const [old, subject] = [earlier.get(part.id), `${noun} ${part.name}`];
      if (!old) return whole(part, 'added');
      const own = fieldChanges(subject, old, part, ['sourceAttributes', 'inMemory', 'collector']);
      return [...own, ...sourceChanges(subject, old, part)];
    }),
    ...before.filter(({ id }) => !later.has(id)).map((part) => whole(part, 'removed')),
  ];
}

/** An In Memory table and a collector have no recordsets, so their definitions stand in their reader's. */
function sourceChanges(pipe: string, before: Part, after: Part): DefinitionChange[] {
  if (before.sourceId !== after.sourceId) return [];
  if (before.inMemory && after.inMemory) {
    return definitionChanges(before.inMemory as StoredDefinition, after.inMemory as StoredDefinition).map((each) => ({
      ...each,
      subject: [`${pipe}, In Memory table`, each.subject].filter(Boolean).join(', '),
    }));
  }
  const changes = fieldChanges(
    `${pipe}, collector`,
    (before.collector ?? {}) as Fields,
    (after.collector ?? {}) as Fields,
    [],
  );
  // Only a Designer may see a collector's statement, address and headers.
  return changes.map((each) => ({ ...each, before: null, after: null }));
}

function fieldChanges(
  subject: string | null,
  before: Fields,
  after: Fields,
  apart: readonly string[],
): DefinitionChange[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .filter((key) => !apart.includes(key) && !isDeepStrictEqual(before[key] ?? null, after[key] ?? null))
    .map((key) => {
      const [was = null, is = null] = key.endsWith('Id') ? [] : [plain(before[key]), plain(after[key])];
      return { subject, change: 'changed', field: labelOf(key), before: was, after: is };
    });
}

function plain(value: unknown): string | null {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : null;
}

function labelOf(key: string): string {
  return LABELS[key] ?? key.replace(/[A-Z]/g, ' $&').replace(/^./, (first) => first.toUpperCase());
}
