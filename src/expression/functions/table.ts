import { nameKey } from '../../platform/names.js';
import { CONVERSION } from './conversion.js';
import { DATES } from './dates.js';
import type { FunctionEntry } from './definition.js';
import { FLOW } from './flow.js';
import { LIST_BUILDING } from './list-building.js';
import { LISTS } from './lists.js';
import { LOGIC } from './logic.js';
import { MESSAGES } from './messages.js';
import { NUMBERS } from './numbers.js';
import { STATEMENT_FUNCTIONS } from './statements.js';
import { TEXT_SEARCH } from './text-search.js';
import { TEXT_FUNCTIONS } from './text.js';

export const FUNCTIONS: readonly FunctionEntry[] = [
  ...FLOW,
  ...STATEMENT_FUNCTIONS,
  ...LOGIC,
  ...TEXT_FUNCTIONS,
  ...TEXT_SEARCH,
  ...NUMBERS,
  ...DATES,
  ...CONVERSION,
  ...LISTS,
  ...LIST_BUILDING,
  ...MESSAGES,
];

const BY_NAME = new Map(FUNCTIONS.map((definition) => [nameKey(definition.name), definition]));

export function findFunction(name: string): FunctionEntry | undefined {
  return BY_NAME.get(nameKey(name));
}
