import type { z } from 'zod';
import { modelFileSchema } from '../model-file/schema.js';
import { PRIVILEGES, type Privilege } from '../platform/context.js';
import { ERROR } from './errors.js';
import { isStructured, toJsonSchema, type JsonSchema } from './json-schema.js';
import { KEY_HEADER } from './once.js';
import { API_ROOT, type Operation, type OperationGroup } from './operation.js';

export type Content = Readonly<Record<string, { readonly schema?: JsonSchema }>>;

export interface Parameter {
  readonly name: string;
  readonly in: 'path' | 'query' | 'header';
  readonly required?: boolean;
  readonly description?: string;
  readonly schema?: JsonSchema;
  readonly content?: Content;
}

export interface DescribedOperation {
  readonly operationId: string;
  readonly tags: readonly string[];
  readonly summary: string;
  readonly description: string;
  readonly 'x-privilege': Privilege;
  readonly parameters: readonly Parameter[];
  readonly requestBody?: { readonly required: true; readonly content: Content };
  readonly responses: Readonly<Record<string, { readonly description: string; readonly content: Content }>>;
}

export interface OpenApi {
  readonly tags: readonly { readonly name: string }[];
  readonly paths: Readonly<Record<string, Readonly<Record<string, DescribedOperation>>>>;
  readonly components: { readonly schemas: Readonly<Record<string, JsonSchema>> };
}

export const JSON_TYPE = 'application/json';

const REPEATABLE: Parameter = {
  name: KEY_HEADER,
  in: 'header',
  description: 'Of your own making. For 7 days, a request that repeats it does nothing and gets the first result.',
  schema: { type: 'string' },
};

type Convert = (schema: z.ZodType, io: 'input' | 'output') => JsonSchema;

export function openApiOf(groups: readonly OperationGroup[]): OpenApi {
  const named: Record<string, JsonSchema> = {};
  const convert: Convert = (written, io) => {
    const converted = toJsonSchema(written, io);
    Object.assign(named, converted.named);
    return converted.schema;
  };
  const paths: Record<string, Record<string, DescribedOperation>> = {};
  for (const { name, operations } of groups) {
    for (const each of operations)
      (paths[each.path.replace(/:(\w+)/g, '{$1}')] ??= {})[each.method.toLowerCase()] = describe(each, name, convert);
  }
  // The declarations' schemas take the place of the stand-ins that have their ids.
  const { definitions, ...modelFile } = modelFileSchema('draft-2020-12');
  const text = JSON.stringify({
    openapi: '3.1.0',
    info: { title: 'Millrace', version: '1', description: "Millrace's model, records, runs and history." },
    servers: [{ url: API_ROOT }],
    security: [{ token: [] }],
    tags: groups.map(({ name }) => ({ name })),
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer', description: 'An API token, from Your account.' } },
      schemas: { ...named, ...definitions, 'model-file': modelFile },
    },
  });
  return JSON.parse(text.replace(/"#\/(\$defs|definitions)\//g, '"#/components/schemas/')) as OpenApi;
}

function describe(operation: Operation, tag: string, convert: Convert): DescribedOperation {
  const { id, summary, description = '', needs, body, reply, statuses = [[200, 'Done.']] } = operation;
  const contentOf = (schemas: Readonly<Record<string, z.ZodType>>, io: 'input' | 'output'): Content =>
    Object.fromEntries(Object.entries(schemas).map(([type, schema]) => [type, { schema: convert(schema, io) }]));
  const receives = body ? { [JSON_TYPE]: body } : operation.receives;
  const content =
    'safeParse' in reply
      ? contentOf({ [JSON_TYPE]: reply }, 'output')
      : Object.fromEntries(reply.map((type) => [type, {}]));
  return {
    operationId: id,
    tags: [tag],
    summary,
    description: `${description} It needs a role that may ${PRIVILEGES[needs]}.`.trim(),
    'x-privilege': needs,
    parameters: parametersOf(operation, convert),
    requestBody: receives && { required: true, content: contentOf(receives, 'input') },
    responses: {
      ...Object.fromEntries(statuses.map(([status, meaning]) => [status, { description: meaning, content }])),
      default: { description: 'A refusal or a failure.', content: contentOf({ [JSON_TYPE]: ERROR }, 'output') },
    },
  };
}

function parametersOf({ path, query, repeatable }: Operation, convert: Convert): Parameter[] {
  const { properties = {}, required = [] } = query ? convert(query, 'input') : {};
  return [
    ...[...path.matchAll(/:(\w+)/g)].map(([, name = '']): Parameter => {
      const isNumber = name === 'id' || name === 'uid';
      const description = isNumber || name === 'key' ? undefined : 'Its name, in any letter case.';
      return { name, in: 'path', required: true, description, schema: { type: isNumber ? 'integer' : 'string' } };
    }),
    ...Object.entries(properties).map(([name, { description, ...schema }]): Parameter => ({
      ...{ name, in: 'query', required: required.includes(name), description },
      ...(isStructured(schema) ? { content: { [JSON_TYPE]: { schema } } } : { schema }),
    })),
    ...(repeatable ? [REPEATABLE] : []),
  ];
}
