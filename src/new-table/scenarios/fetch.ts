import { Outputs } from '../outputs.js';
import { MERGE_KEYS, pairs } from '../pairs.js';
import { lefts, pull, rights } from '../pipes.js';
import { aTable, oneOf, someAttributes } from '../questions.js';
import { scenario } from '../scenario.js';

export const fetchKeys = scenario({
  name: 'fetch',
  label: 'Fetch a few keys from a huge table',
  help: 'Get every record for a short list of keys, without reading the rest.',
  like: 'FILTER with MATCH',
  icon: 'text-search',
  questions: {
    wanted: aTable({ label: 'Table of the keys that you want' }),
    huge: aTable({ label: 'Huge table to fetch from' }),
    keys: pairs({ label: 'Match on', of: ['wanted', 'huge'], as: MERGE_KEYS }),
    bring: someAttributes({ label: 'Fetch', of: 'huge', propose: (offered) => offered }),
    absent: oneOf({ label: 'When a key is not there' }, { show: 'Show it as not found', drop: 'Leave it out' }),
  },
  build({ wanted, huge, keys, bring, absent }) {
    const fetched = bring.filter((each) => !rights(keys).includes(each));
    const outputs = new Outputs().keys(lefts(keys)).copy('huge', huge, fetched);
    if (absent === 'show') outputs.add('Found', { type: 'trueFalse' }, 'countElements(huge) > 0');
    const directed = { strategy: 'directed', multiplier: true, mandatory: absent === 'drop' };
    return {
      name: `${huge.name} for ${wanted.name}`,
      type: 'merge',
      pipes: [pull('in', wanted, lefts(keys)), { ...pull('huge', huge, rights(keys)), ...directed }],
      attributes: outputs.attributes,
    };
  },
});
