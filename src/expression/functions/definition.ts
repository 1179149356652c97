import type { Emitter } from '../emit/emitter.js';
import type { List } from '../emit/list.js';
import type { Value } from '../emit/value.js';
import type { ComparisonOperator } from '../parse/syntax.js';
import type { Type } from '../types.js';

export interface Parameter {
  readonly name: string;
  /** A `branch` may become the result: it is a list where a list is wanted, and is converted where it is used. */
  readonly takes:
    | 'value'
    | 'item'
    | 'branch'
    | 'number'
    | 'wholeNumber'
    | 'numberOrText'
    | 'list'
    | 'numbers'
    | 'listOrRecords'
    | 'date'
    | 'unit'
    | 'datePart'
    | 'pattern';
  /** The last parameter may be given any number of times, from one. */
  readonly repeats?: true;
}

/** For each argument, the types that it can have; for a list, its elements'. */
export type ArgumentTypes = readonly (readonly Type[])[];

/** For each argument that is a literal or a unit, its text, which for `_NULL` is null. Undefined for any other. */
export type Literals = readonly (string | null | undefined)[];

/** What is wrong with one argument, counted from 0. */
export interface Objection {
  readonly argument: number;
  readonly message: string;
}

/** One call, as its function's SQL sees it. Arguments are counted from 0, and emitted each time that they are asked for. */
export interface Call {
  readonly emitter: Emitter;
  /** The type to give. */
  readonly type: Type;
  /** Whether a list is to be given, as an array of `type`. */
  readonly givesArray: boolean;
  readonly types: ArgumentTypes;
  readonly literals: Literals;
  value(index: number, as?: Type): Value;
  condition(index: number): Value;
  list(index: number): List;
  /** Of a list's values or a pipe's records. */
  count(index: number): Value;
  /** Emits a `branch` where it is reached. One that was left out is null. */
  branch(index: number): (emitter: Emitter) => Value;
}

interface Described {
  readonly name: string;
  readonly group: 'Flow' | 'Logic' | 'Text' | 'Numbers' | 'Dates' | 'Conversion' | 'Lists' | 'State' | 'Messages';
  /** The parameters, for each number of arguments that it takes. */
  readonly forms: readonly (readonly Parameter[])[];
  readonly help: string;
  /** The result is written as PostgreSQL writes it in text. One that needs a table says what it is `given`. */
  readonly example: { readonly expression: string; readonly result: string; readonly given?: string };
}

/** Another way to write an operator. */
export interface OperatorFunction extends Described {
  readonly operator: ComparisonOperator | '&&' | '||' | '!';
}

/** The checker knows each of these: what it does depends on how its arguments are written. */
export interface StatementFunction extends Described {
  readonly statement:
    'do' | 'switch' | 'forEach' | 'break' | 'continue' | 'nextValue' | 'curValue' | 'lookup' | 'cache';
}

export interface FunctionDefinition extends Described {
  /** Its SQL is an array, and `type` is that of the elements. */
  readonly gives?: 'list';
  /** A variable that is its first argument is assigned the result. */
  readonly changesVariable?: true;
  /** It is computed exactly once where it is reached, however often its value is used. */
  readonly once?: true;
  /** The same arguments can give another result in another run. */
  readonly volatile?: true;
  /** For what the parameters cannot say, such as a bad pattern. */
  readonly objection?: (types: ArgumentTypes, literals: Literals) => Objection | undefined;
  /** The result's type, or `branch` where the result is one of the branches. */
  readonly type: 'branch' | ((types: ArgumentTypes, literals: Literals) => Type);
  readonly sql: (call: Call) => Value;
}

export type FunctionEntry = FunctionDefinition | OperatorFunction | StatementFunction;

export function formFor({ forms }: FunctionEntry, count: number): readonly Parameter[] | undefined {
  return forms.find((form) => form.length === count || (form.at(-1)?.repeats && form.length < count));
}

/** In a call with `count` arguments. */
export function parameterAt(entry: FunctionEntry, count: number, index: number): Parameter | undefined {
  const form = formFor(entry, count);
  return form?.[index] ?? form?.at(-1);
}

/** `round(number) or round(number, places)`. */
export function signatureOf({ name, forms }: FunctionEntry): string {
  const written = (parameter: Parameter): string => (parameter.repeats ? `${parameter.name}, ...` : parameter.name);
  return forms.map((form) => `${name}(${form.map(written).join(', ')})`).join(' or ');
}
