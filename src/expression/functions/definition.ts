import type { Emitter } from '../emit/emitter.js';
import type { List } from '../emit/list.js';
import type { Value } from '../emit/value.js';
import type { Type } from '../types.js';

export interface Parameter {
  readonly name: string;
  /** A `branch` may become the result: it is a list where a list is wanted, and is converted where it is used. */
  readonly takes: 'value' | 'branch' | 'number' | 'wholeNumber' | 'numberOrText' | 'list' | 'numbers' | 'listOrRecords';
}

/** For each argument, the types that it can have; for a list, its elements'. */
export type ArgumentTypes = readonly (readonly Type[])[];

/** One call, as its function's SQL sees it. Arguments are counted from 0, and emitted each time that they are asked for. */
export interface Call {
  readonly emitter: Emitter;
  /** The type to give. */
  readonly type: Type;
  readonly types: ArgumentTypes;
  value(index: number, as?: Type): Value;
  condition(index: number): Value;
  list(index: number): List;
  /** Of a list's values or a pipe's records. */
  count(index: number): Value;
  /** Emits a `branch` where it is reached. One that was left out is null. */
  branch(index: number): (emitter: Emitter) => Value;
}

export interface FunctionDefinition {
  readonly name: string;
  readonly group: 'Flow' | 'Numbers' | 'Conversion' | 'Lists';
  /** The parameters, for each number of arguments that it takes. */
  readonly forms: readonly (readonly Parameter[])[];
  readonly help: string;
  /** The result is written as PostgreSQL writes it in text. */
  readonly example: { readonly expression: string; readonly result: string };
  /** The result's type, or `branch` where the result is one of the branches. */
  readonly type: 'branch' | ((types: ArgumentTypes) => Type);
  readonly sql: (call: Call) => Value;
}

/** `round(number) or round(number, places)`. */
export function signatureOf({ name, forms }: FunctionDefinition): string {
  return forms.map((form) => `${name}(${form.map((parameter) => parameter.name).join(', ')})`).join(' or ');
}
