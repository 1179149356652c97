import { Outputs } from '../outputs.js';
import { LOOKUP_KEYS, pairs } from '../pairs.js';
import { lookUp, notAlreadyThere, ON_NO_MATCH, pull } from '../pipes.js';
import { aTable, oneOf, someAttributes } from '../questions.js';
import { scenario } from '../scenario.js';

export const describe = scenario({
  name: 'describe',
  label: 'Add descriptions',
  help: 'Bring names, categories or other details in from another table.',
  like: 'VLOOKUP or XLOOKUP',
  icon: 'between-vertical-start',
  questions: {
    source: aTable({ label: 'Table to add to' }),
    details: aTable({ label: 'Table that has the details' }),
    keys: pairs({
      label: 'Match on',
      help: 'Such as the product code. Text must match exactly, capitals included.',
      of: ['source', 'details'],
      as: LOOKUP_KEYS,
    }),
    bring: someAttributes({ label: 'Bring in', of: 'details', beside: 'source', propose: notAlreadyThere }),
    onNoMatch: ON_NO_MATCH,
    several: oneOf({ label: 'When several match' }, { fail: 'Stop and name the key', first: 'Take the first' }),
  },
  build({ source, details, keys, bring, onNoMatch, several }) {
    const maxPerGroup = several === 'first' ? 1 : undefined;
    return {
      name: `${source.name} with ${details.name}`,
      pipes: [pull('in', source), { ...lookUp('detail', details, keys), onNoMatch, maxPerGroup }],
      attributes: new Outputs().copy('in', source).copy('detail', details, bring).attributes,
    };
  },
});
