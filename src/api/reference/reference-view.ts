import type { JsonSchema } from '../json-schema.js';
import { JSON_TYPE, type Content, type DescribedOperation, type OpenApi } from '../openapi.js';
import { API_ROOT } from '../operation.js';

/** What a value may be: words, or the name of a shape that is described further down. */
interface Takes {
  readonly text: string;
  readonly shape?: string;
}

interface FieldRow {
  readonly name: string;
  readonly takes: readonly Takes[];
  readonly required?: boolean;
  readonly description?: string;
}

/** Drawn from the OpenAPI document, so the two cannot differ. A search leaves every shape, for the links' sake. */
export function referenceView({ tags, paths, components }: OpenApi, search: string): object {
  const words = search.toLowerCase().split(/\s+/);
  const routes = Object.entries(paths)
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, described]) => ({ path, method, described })))
    .filter(({ path, method, described: { tags: own, summary } }) =>
      words.every((word) => [method, API_ROOT + path, summary, ...own].join(' ').toLowerCase().includes(word)),
    );
  const groups = tags.map(({ name }) => ({
    name,
    routes: routes
      .filter(({ described }) => described.tags.includes(name))
      .map(({ path, method, described }) => ({
        method: method.toUpperCase(),
        path: API_ROOT + path,
        ...routeView(described),
      })),
  }));
  return {
    groups: groups.filter((group) => group.routes.length > 0),
    shapes: Object.entries(components.schemas)
      .map(([name, schema]) => ({ name, description: schema.description, rows: rowsOf(schema) }))
      .sort((a, b) => a.name.localeCompare(b.name, 'en')),
  };
}

function routeView({
  operationId,
  summary,
  description,
  parameters,
  requestBody,
  responses,
}: DescribedOperation): object {
  const { default: _error, ...successes } = responses;
  const rows = parameters.map(({ name, required, schema, content, ...parameter }): FieldRow => {
    const place =
      parameter.in === 'header' ? 'A header.' : content ? 'As JSON.' : schema?.items && 'Repeat it for each.';
    const takes = takesOf(schema ?? content?.[JSON_TYPE]?.schema ?? {});
    return { name, required, takes, description: [parameter.description, place].filter(Boolean).join(' ') };
  });
  const outcomes = Object.entries(successes).map(([status, reply]) => `${status}: ${reply.description}`);
  return {
    ...{ id: operationId, summary, description },
    parts: [
      ...(rows.length > 0 ? [{ title: 'Parameters', rows }] : []),
      ...partsOf('Body', requestBody?.content),
      ...partsOf('Reply', Object.values(successes)[0]?.content),
    ],
    outcomes: outcomes.length > 1 ? outcomes.join(' ') : null,
  };
}

function partsOf(title: string, content: Content = {}): object[] {
  return Object.entries(content).map(([mediaType, { schema }]) => ({
    ...{ title, mediaType, rows: schema && rowsOf(schema) },
    takes: schema?.$ref && takesOf(schema),
  }));
}

function alternativesOf({ anyOf, oneOf, allOf }: JsonSchema): readonly JsonSchema[] {
  return anyOf ?? oneOf ?? allOf ?? [];
}

/** Each field, followed by those within it. A field that several alternatives have stands once. */
function rowsOf(schema: JsonSchema, prefix = ''): FieldRow[] {
  const rows = new Map<string, FieldRow>();
  const alternatives = alternativesOf(schema);
  for (const row of alternatives.flatMap((each) => rowsOf(each, prefix))) {
    const takes = distinct([...(rows.get(row.name)?.takes ?? []), ...row.takes]);
    rows.set(row.name, { ...row, takes, required: false });
  }
  const own = Object.entries(schema.properties ?? {}).flatMap(([key, field]): FieldRow[] => {
    const name = prefix ? `${prefix}.${key}` : key;
    const description = [
      field.description,
      field.default !== undefined && `Default: ${JSON.stringify(field.default)}.`,
    ];
    const row = { name, takes: takesOf(field), required: schema.required?.includes(key) };
    return [{ ...row, description: description.filter(Boolean).join(' ') }, ...rowsOf(field, name)];
  });
  return [...own, ...rows.values(), ...(schema.items ? rowsOf(schema.items, `${prefix}[]`) : [])];
}

function takesOf(schema: JsonSchema): Takes[] {
  const { $ref, type, items, format } = schema;
  const shape = $ref?.split('/').at(-1);
  if (shape) return [{ text: shape, shape }];
  const choices = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
  if (choices) return choices.map((choice) => ({ text: JSON.stringify(choice) }));
  if (items) return takesOf(items).map((each) => ({ ...each, text: `${each.text}[]` }));
  if (format) return [{ text: format === 'binary' ? 'file' : format }];
  return type ? [type].flat().map((text) => ({ text })) : distinct(alternativesOf(schema).flatMap(takesOf));
}

function distinct(takes: readonly Takes[]): Takes[] {
  return [...new Map(takes.map((each) => [each.text, each])).values()];
}
