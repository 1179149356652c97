import type { Card, Scenario } from './scenario.js';
import { byHand } from './scenarios/by-hand.js';
import { check } from './scenarios/check.js';
import { compare } from './scenarios/compare.js';
import { describe } from './scenarios/describe.js';
import { fetchKeys } from './scenarios/fetch.js';
import { priceByDate } from './scenarios/price-by-date.js';
import { runningTotals } from './scenarios/running-totals.js';
import { stack } from './scenarios/stack.js';
import { summarise } from './scenarios/summarise.js';

/** A wish that another screen, or a property tab, asks its own questions about. */
type Elsewhere = Card & ({ readonly address: string } | { readonly tab: string });

const load: Elsewhere = {
  label: 'Load a file',
  help: 'Turn a CSV, Excel or other file into a table.',
  icon: 'upload',
  address: '/import',
};

const blank: Elsewhere = {
  label: 'Blank table',
  help: 'Set up its type, pipes and expressions yourself.',
  icon: 'table-2',
  tab: '/tabs/table/new',
};

export const STARTING = [load, byHand, blank];
export const COMPUTING = [describe, summarise, compare, check, stack, priceByDate, runningTotals, fetchKeys];

export function scenarioNamed(name: string): Scenario | undefined {
  return [byHand, ...COMPUTING].find((each) => each.name === name);
}
