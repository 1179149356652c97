import { z } from 'zod';
import type { AggregateFunction } from '../engine/model.js';
import type { Relationship } from '../engine/relations/relationship.js';
import type { ColumnSource } from '../engine/reading/screen.js';
import { FUNCTION_NAMES, FUNCTIONS } from '../pipe/output-kinds.js';
import { nameKey } from '../platform/names.js';
import type { Form, References } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { attributeId, attributeName, idOfNamed, nameOfId, type Option } from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';

/** How a row of a sort order or of a view says which value it means. */
export interface WrittenSource {
  readonly attribute: string;
  /** The attribute is then one of the table that this leads to. */
  readonly relationship?: string;
  readonly aggregate?: AggregateFunction;
}

export const SOURCE_KEYS = {
  attribute: TEXT,
  relationship: TEXT.optional(),
  aggregate: z
    .enum(FUNCTION_NAMES, { error: `needs "aggregate" to be one of: ${FUNCTION_NAMES.join(', ')}.` })
    .optional(),
};

function relationshipsOf({ source }: References): readonly Relationship[] {
  return (source?.list('relationships') as readonly Relationship[] | undefined) ?? [];
}

function through(references: References, relationshipId: number | null | undefined): References {
  if (relationshipId == null) return references;
  const targetId = relationshipsOf(references).find(({ id }) => id === relationshipId)?.targetId;
  return { ...references, source: references.table(targetId ?? 0) };
}

export function resolveSource(
  { attribute, relationship, aggregate }: WrittenSource,
  references: References,
): ColumnSource {
  const relationshipId = relationship ? idOfNamed('relationship', relationshipsOf(references), relationship) : null;
  return {
    attributeId: attributeId(through(references, relationshipId), attribute),
    ...(relationshipId !== null && { relationshipId }),
    ...(aggregate && { aggregate }),
  };
}

export function writeSource(
  { relationshipId, aggregate, ...source }: ColumnSource,
  references: References,
): WrittenSource {
  return {
    attribute: attributeName(through(references, relationshipId), source.attributeId),
    ...(relationshipId != null && { relationship: nameOfId(relationshipsOf(references), relationshipId) }),
    ...(aggregate && { aggregate }),
  };
}

export function sourceIds(source: ColumnSource): number[] {
  return source.relationshipId == null ? [source.attributeId] : [source.relationshipId, source.attributeId];
}

export function describeSource({ attribute, relationship, aggregate }: WrittenSource): string {
  return `${aggregate ? `${FUNCTIONS[aggregate]} of ` : ''}${relationship ? `${relationship} › ` : ''}${attribute}`;
}

/** Any character can be in a name, so one option carries two names as JSON. */
export function pairValue(first: string | undefined, second: string): string {
  return JSON.stringify([first ?? '', second]);
}

export function readPair(value: string | undefined): [string, string] {
  try {
    return z.tuple([z.string(), z.string()]).parse(JSON.parse(value ?? ''));
  } catch {
    return ['', ''];
  }
}

/** A chosen value that is not on offer stays in the list, so that a redraw never swaps it for another unseen. */
function withChosen(offered: readonly Omit<Option, 'selected'>[], chosen: Omit<Option, 'selected'>): Option[] {
  const options = offered.map((option) => ({ ...option, selected: nameKey(option.value) === nameKey(chosen.value) }));
  return options.some(({ selected }) => selected) ? options : [{ ...chosen, selected: true }, ...options];
}

/** The options of a row's two selects. */
export function sourceView({ attribute, relationship, aggregate }: WrittenSource, references: References): object {
  const optionOf = (row: WrittenSource): Omit<Option, 'selected'> => ({
    value: pairValue(row.relationship, row.attribute),
    label: describeSource(row) || 'Choose…',
  });
  const offered = [undefined, ...relationshipsOf(references)].flatMap((each) =>
    (through(references, each?.id).source?.attributes ?? []).map(({ name }) =>
      optionOf({ attribute: name, relationship: each?.name }),
    ),
  );
  return {
    sources: withChosen(offered, optionOf({ attribute, relationship })),
    aggregates: [
      { value: '', label: 'No aggregate' },
      ...FUNCTION_NAMES.map((value) => ({ value, label: FUNCTIONS[value], selected: value === aggregate })),
    ],
  };
}

export function sourcesFromForm(form: Form, key: string): WrittenSource[] {
  const aggregates = postedList(form, `${key}.aggregate`);
  return postedList(form, `${key}.source`).map((value, row) => {
    const [[relationship, attribute], aggregate] = [
      readPair(value),
      FUNCTION_NAMES.find((name) => name === aggregates[row]),
    ];
    return { attribute, ...(relationship && { relationship }), ...(aggregate && { aggregate }) };
  });
}

/** A name, or a row of keys. A plain union would say only that neither fits, and not what is wrong in the row. */
export function nameOrRow<Row>(row: z.ZodType<Row>, usage: string): z.ZodType<string | Row> {
  return z.union([TEXT, row], {
    error: ({ input }) => {
      const issue = typeof input === 'object' ? row.safeParse(input).error?.issues[0] : undefined;
      if (issue?.code === 'unrecognized_keys') return `has "${issue.keys[0]}", which is not a known key.`;
      return issue?.message.startsWith('needs') ? issue.message : usage;
    },
  });
}
