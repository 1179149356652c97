import { z } from 'zod';
import { filterKind } from '../filter/filter-kind.js';
import { ownOrNamedFilterKind } from '../filter/own-or-named-kind.js';
import { CONDITION } from '../filter/written-filter.js';
import { fileKeyOf, type ObjectType } from '../model/object-type.js';
import { childTypesOf } from '../model/object-types.js';
import { CHILD_TYPES, FILE_TYPES } from '../model/registry.js';
import { fieldsOf, keyOf, nounOf, type Field } from '../property-tab/declaration.js';
import { FORMAT_VERSION } from './read.js';

type Schema = Record<string, unknown>;

const TERMS = { type: 'array', items: { anyOf: [reference('filter-condition'), reference('filter-group')] } };

/** A filter checks its terms by hand, for the sake of its messages. Draft 7 ignores whatever stands beside `$ref`. */
const FILTER_SCHEMAS = new Map<z.ZodType, Schema>([
  [filterKind.schema, { allOf: [reference('filter-group')] }],
  [ownOrNamedFilterKind.schema, { anyOf: [reference('filter-group'), { type: ['string', 'number'] }] }],
]);

type Draft = 'draft-07' | 'draft-2020-12';

/** Draft 7, which is what editors' YAML and JSON support reads. */
export function modelFileSchemaText(): string {
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', ...modelFileSchema('draft-07') };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

/** Its `definitions` have each type's document, by the type's name. */
export function modelFileSchema(draft: Draft): Schema & { definitions: Schema } {
  const types = [...FILE_TYPES, ...CHILD_TYPES];
  return {
    title: 'Millrace model file',
    ...keyed(
      {
        millrace: { description: "The version of the file's format.", enum: [FORMAT_VERSION, String(FORMAT_VERSION)] },
        ...Object.fromEntries(FILE_TYPES.map((type) => [fileKeyOf(type), listOf(type)])),
      },
      ['millrace'],
    ),
    definitions: {
      ...Object.fromEntries(types.map((type) => [type.declaration.name, objectSchema(type, draft)])),
      'filter-group': { ...keyed({ all: TERMS, any: TERMS }), minProperties: 1, maxProperties: 1 },
      'filter-condition': converted(CONDITION, draft),
    },
  };
}

function objectSchema(type: ObjectType, draft: Draft): Schema {
  const { declaration } = type;
  const fields = fieldsOf(declaration);
  const under = (within: string | undefined): Schema =>
    Object.fromEntries(
      fields
        .filter((field) => field.within === within)
        .flatMap(
          (field): [string, Schema][] =>
            field.spread?.map((key) => [key, TERMS]) ?? [[keyOf(field), fieldSchema(field, draft)]],
        ),
    );
  const nests = new Set(fields.flatMap(({ within }) => within ?? []));
  const proposed = (type.list && type.proposal?.([])) ?? {};
  const required = fields.filter((field) => !('default' in field) && !(keyOf(field) in proposed)).map(keyOf);
  const properties = {
    ...under(undefined),
    renamedFrom: { description: `The ${nounOf(declaration)}'s former name, to rename it.`, type: 'string' },
    ...Object.fromEntries([...nests].map((key) => [key, keyed(under(key))])),
    ...Object.fromEntries(childTypesOf(type).map((child) => [child.list.key, listOf(child)])),
  };
  return { title: declaration.label, ...keyed(properties, required) };
}

function fieldSchema({ label, help, kind, shownWhen }: Field, draft: Draft): Schema {
  return {
    title: label,
    description: shownWhen ? `${help} It applies only to ${shownWhen.description}.` : help,
    ...(FILTER_SCHEMAS.get(kind.schema) ?? converted(kind.schema, draft)),
  };
}

function converted(written: z.ZodType, target: Draft): Schema {
  const { $schema: _draft, ...schema } = z.toJSONSchema(written, {
    target,
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema, path }) => {
      // The reader takes a number as it is spelt, so one may stand wherever text does.
      if (zodSchema instanceof z.ZodString && path.at(-1) !== 'propertyNames') {
        Object.assign(jsonSchema, { type: ['string', 'number'] });
      }
      // A kind that states its own type, in its schema's `meta`, is more exact than the union that it reads.
      if (jsonSchema.type) delete jsonSchema.anyOf;
    },
  });
  return schema;
}

function keyed(properties: Schema, required: readonly string[] = []): Schema {
  return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
}

function listOf({ declaration, list }: ObjectType): Schema {
  return { type: 'array', items: reference(declaration.name), ...(list && { maxItems: list.most }) };
}

function reference(name: string): Schema {
  return { $ref: `#/definitions/${name}` };
}
