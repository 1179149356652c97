import { signatureOf, type FunctionEntry } from './functions/definition.js';
import { NOTES, type Note } from './functions/notes.js';
import { FUNCTIONS } from './functions/table.js';

export interface FunctionReference {
  readonly name: string;
  /** Every form, as in `round(number) or round(number, places)`. */
  readonly signature: string;
  readonly help: string;
  readonly example: FunctionEntry['example'];
}

export interface ReferenceGroup {
  readonly name: FunctionEntry['group'];
  readonly functions: readonly FunctionReference[];
  readonly notes: readonly Note[];
}

const ORDER: readonly FunctionEntry['group'][] = [
  'Flow',
  'Logic',
  'Text',
  'Numbers',
  'Dates',
  'Conversion',
  'Lists',
  'State',
  'Messages',
];

/** The function table as plain data, for the portal, the editor and the docs. */
export function functionReference(): ReferenceGroup[] {
  return ORDER.map((group) => ({
    name: group,
    functions: FUNCTIONS.filter((entry) => entry.group === group).map((entry) => ({
      name: entry.name,
      signature: signatureOf(entry),
      help: entry.help,
      example: entry.example,
    })),
    notes: NOTES[group] ?? [],
  })).filter(({ functions }) => functions.length > 0);
}
