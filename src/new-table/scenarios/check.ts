import { Outputs } from '../outputs.js';
import { LOOKUP_KEYS, pairs } from '../pairs.js';
import { lookUp, pull } from '../pipes.js';
import { aTable, oneOf } from '../questions.js';
import { scenario } from '../scenario.js';

const FOUND = 'countElements(list) > 0';
const FILTERS = { missing: 'countElements(list) == 0', found: FOUND, all: undefined };

export const check = scenario({
  name: 'check',
  label: 'Check against a list',
  help: 'Find the records that are, or are not, on another list.',
  like: 'COUNTIF or ISNA(MATCH)',
  icon: 'list-checks',
  questions: {
    source: aTable({ label: 'Table to check' }),
    list: aTable({ label: 'List to check it against' }),
    keys: pairs({
      label: 'Match on',
      help: 'Text must match exactly, capitals included. A blank is never on the list.',
      of: ['source', 'list'],
      as: LOOKUP_KEYS,
    }),
    keep: oneOf(
      { label: 'Show' },
      { missing: 'Those not on the list', found: 'Those on the list', all: 'All, marked true or false' },
    ),
  },
  build({ source, list, keys, keep }) {
    const outputs = new Outputs().copy('in', source);
    if (keep === 'all') outputs.add(`In ${list.name}`, { type: 'trueFalse' }, FOUND);
    return {
      name: `${source.name} ${{ missing: 'not in', found: 'in', all: 'checked against' }[keep]} ${list.name}`,
      outputFilter: FILTERS[keep],
      pipes: [pull('in', source), { ...lookUp('list', list, keys), onNoMatch: 'allow' }],
      attributes: outputs.attributes,
    };
  },
});
