import { nameKey } from '../../platform/names.js';
import { CONVERSION } from './conversion.js';
import type { FunctionDefinition } from './definition.js';
import { FLOW } from './flow.js';
import { LISTS } from './lists.js';
import { NUMBERS } from './numbers.js';

export const FUNCTIONS: readonly FunctionDefinition[] = [...FLOW, ...NUMBERS, ...CONVERSION, ...LISTS];

const BY_NAME = new Map(FUNCTIONS.map((definition) => [nameKey(definition.name), definition]));

export function findFunction(name: string): FunctionDefinition | undefined {
  return BY_NAME.get(nameKey(name));
}
