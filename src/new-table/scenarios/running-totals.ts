import { isText } from '../../platform/value-type.js';
import { Outputs, ref, typeOf } from '../outputs.js';
import { pull } from '../pipes.js';
import { amounts, anAttribute, aTable, DATES, NUMBERS, someAttributes } from '../questions.js';
import { scenario } from '../scenario.js';

export const runningTotals = scenario({
  name: 'running-totals',
  label: 'Running totals',
  help: 'Show the balance after each record, account by account.',
  like: '=D1+C2, filled down',
  icon: 'trending-up',
  questions: {
    source: aTable({ label: 'Table of movements' }),
    numbers: someAttributes({ label: 'Add up', of: 'source', kind: NUMBERS, propose: amounts }),
    by: someAttributes({
      label: 'Start again for each',
      help: 'With none ticked, one total runs through the whole table.',
      of: 'source',
      optional: true,
      propose: (offered) => offered.filter(({ type, primaryKey }) => isText(type) && !primaryKey).slice(0, 1),
    }),
    order: anAttribute({
      label: 'In order of',
      help: "Earliest or smallest first. Ties keep the table's own order.",
      of: 'source',
      optional: true,
      propose: (offered) => offered.filter((each) => DATES.fits(each)),
    }),
  },
  build({ source, numbers, by, order }) {
    const outputs = new Outputs().copy('_current', source);
    for (const number of numbers) {
      const sum = (own: { name: string }): string => `${ref('_cache', own)} + ${ref('_current', number)}`;
      outputs.add(`Running ${number.name}`, typeOf(number), sum, { cached: true });
    }
    return {
      name: `${source.name} with running totals`,
      type: 'calculateBySet',
      pipes: [{ ...pull('in', source, by), sort: order ? [{ attribute: order.name }] : [] }],
      attributes: outputs.attributes,
    };
  },
});
