import { z } from 'zod';

/** As much of JSON Schema as is read here. */
export interface JsonSchema {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly items?: JsonSchema;
  readonly enum?: readonly unknown[];
  readonly const?: unknown;
  readonly default?: unknown;
  readonly format?: string;
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
  readonly allOf?: readonly JsonSchema[];
}

export interface Converted {
  readonly schema: JsonSchema;
  /** The schemas that have an `id`, to which it refers. */
  readonly named: Readonly<Record<string, JsonSchema>>;
}

export function toJsonSchema(written: z.ZodType, io: 'input' | 'output'): Converted {
  // Within an object, a schema that has an id is referred to even where it is the whole.
  const { properties, $defs = {} } = z.toJSONSchema(z.object({ whole: written }), { io, unrepresentable: 'any' });
  return { schema: properties?.whole as JsonSchema, named: $defs as Converted['named'] };
}

/** Such a query parameter is written as JSON. */
export function isStructured({ type, $ref, allOf }: JsonSchema): boolean {
  return type === 'object' || $ref !== undefined || allOf !== undefined;
}
