import type { Request, Response } from 'express';
import { z } from 'zod';
import { suggestion } from '../platform/names.js';
import { formatCount } from '../platform/wording.js';
import { ApiError, fieldAt, type Problem } from './errors.js';
import { isStructured, toJsonSchema, type JsonSchema } from './json-schema.js';
import { parseJson, readText } from './json.js';
import type { Operation } from './operation.js';

const NO_PARAMETERS = z.strictObject({});

const TAKES: Readonly<Record<string, string>> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

const parameters = new WeakMap<z.ZodType, NonNullable<JsonSchema['properties']>>();

export function readQuery({ query: schema = NO_PARAMETERS }: Operation, { originalUrl }: Request): unknown {
  const known = parameters.get(schema) ?? toJsonSchema(schema, 'input').schema.properties ?? {};
  parameters.set(schema, known);
  const given = new URLSearchParams(/\?(.*)/s.exec(originalUrl)?.[1]);
  const pairs = [...new Set(given.keys())].map((name) => {
    const refusal = (cause: string): ApiError => ApiError.at('refused', name, `"${name}" ${cause}`);
    const [parameter, texts] = [Object.hasOwn(known, name) ? known[name] : undefined, given.getAll(name)];
    if (!parameter) throw refusal(`is not a parameter of this route.${suggestion(name, Object.keys(known))}`);
    if (parameter.type === 'array') return [name, texts];
    if (texts.length > 1) throw refusal('is given more than once.');
    return [name, typed(name, texts[0] ?? '', parameter)];
  });
  return checked(schema, Object.fromEntries(pairs));
}

export async function readBody({ body: schema }: Operation, request: Request, response: Response): Promise<unknown> {
  if (!schema) return undefined;
  const text = await readText(request, response);
  return checked(schema, text.trim() === '' ? {} : parseJson(text));
}

/** Text that does not fit is left for the schema to refuse. */
function typed(name: string, text: string, parameter: JsonSchema): unknown {
  if (isStructured(parameter)) return parseJson(text, name);
  if (parameter.type === 'integer' && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (parameter.type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  return text;
}

export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { success, data, error } = schema.safeParse(value, { error: causeOf });
  if (success) return data;
  const problems = error.issues.flatMap((issue): Problem[] => {
    const causes =
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => [fieldAt([...issue.path, key]), 'is not a known key.'] as const)
        : [[fieldAt(issue.path), issue.message] as const];
    return causes.map(([field, cause]) => ({ field, message: `${field ? `"${field}"` : 'The request'} ${cause}` }));
  });
  throw new ApiError('refused', problems[0]?.message ?? '', problems);
}

/** It follows the field's name in a sentence. */
function causeOf(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is missing.';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TAKES[issue.expected] ?? issue.expected}.`;
    case 'invalid_value':
      return `must be one of: ${issue.values.map(String).join(', ')}.`;
    case 'too_big':
      return bounded('at most', issue.maximum, issue.origin);
    case 'too_small':
      return bounded('at least', issue.minimum, issue.origin);
    default:
      return 'is not in the form that the reference gives.';
  }
}

function bounded(side: string, bound: number | bigint, origin: string): string {
  const amount = `${side} ${formatCount(Number(bound))}`;
  if (origin === 'array') return `must list ${amount}.`;
  return origin === 'string' ? `must have a length of ${amount}.` : `must be ${amount}.`;
}
