import { joinTypes, type Type } from './types.js';

/** One call of `lookup`. */
export interface LookupSite {
  readonly pipeId: number;
  /** Unique within its table. */
  readonly site: string;
}

export interface VariableType {
  /** As it was last written, with its `$`. */
  readonly name: string;
  /** For a list, its elements'. */
  readonly type: Type;
  /** `piped` is a list that comes from a pipe, which often stands for its one value. */
  readonly shape: 'value' | 'list' | 'piped';
  /** Where it holds what a call of `lookup` gave: that call, or `unsure` if it may be one of several. */
  readonly records?: LookupSite | 'unsure';
}

/** By `nameKey`. A variable that is not here is null. */
export type VariableTypes = Readonly<Record<string, VariableType>>;

/** What a variable can hold where two paths meet. */
export function joinVariables(a: VariableTypes, b: VariableTypes): VariableTypes {
  if (a === b) return a;
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([key, type]) => [key, joinVariable(a[key], type)])) };
}

function joinVariable(a: VariableType | undefined, b: VariableType): VariableType {
  const isNull = ({ shape, type, records }: VariableType): boolean => shape === 'value' && type === 'null' && !records;
  if (!a || a === b || isNull(a)) return b;
  if (isNull(b)) return a;
  if (a.records ?? b.records) return { ...a, records: 'unsure' };
  const [name, type, shapes] = [a.name, joinTypes([a.type, b.type]), [a.shape, b.shape]];
  if (!shapes.includes('list')) return { name, type, shape: shapes.includes('piped') ? 'piped' : 'value' };
  return shapes.includes('value') ? { name, type: 'any', shape: 'value' } : { name, type, shape: 'list' };
}
