import type { Attribute } from '../../engine/model.js';
import { isText, type ValueType } from '../../platform/value-type.js';
import { Outputs, ref, typeOf } from '../outputs.js';
import { pull } from '../pipes.js';
import { amounts, aTable, NUMBERS, someAttributes, someOf } from '../questions.js';
import { scenario } from '../scenario.js';

const FIGURES = { sum: 'Total', average: 'Average', min: 'Smallest', max: 'Largest' };

function averageOf({ type, decimalPlaces }: Attribute): ValueType {
  return type === 'float' ? { type } : { type: 'decimal', decimalPlaces: Math.max(4, decimalPlaces ?? 0) };
}

export const summarise = scenario({
  name: 'summarise',
  label: 'Summarise',
  help: 'Count and total the records for each customer, product or anything else.',
  like: 'a PivotTable or SUMIFS',
  icon: 'sigma',
  questions: {
    source: aTable({ label: 'Table to summarise' }),
    by: someAttributes({
      label: 'One line for each',
      help: 'With none ticked, you get one grand total.',
      of: 'source',
      optional: true,
      propose: (offered) => offered.filter(({ type, primaryKey }) => isText(type) && !primaryKey).slice(0, 1),
    }),
    numbers: someAttributes({ label: 'Numbers', of: 'source', kind: NUMBERS, optional: true, propose: amounts }),
    figures: someOf({ label: 'Work out', help: 'The records are always counted. Blanks are skipped.' }, FIGURES),
  },
  build({ source, by, numbers, figures }) {
    const outputs = new Outputs().keys(by);
    outputs.add('Records', { type: 'integer' }, '_count');
    for (const number of numbers) {
      for (const figure of figures) {
        const type = figure === 'average' ? averageOf(number) : typeOf(number);
        outputs.add(`${FIGURES[figure]} ${number.name}`, type, `${figure}(${ref('in', number)})`);
      }
    }
    return {
      name: `${source.name} summary`,
      type: 'aggregate',
      pipes: [pull('in', source, by)],
      attributes: outputs.attributes,
    };
  },
});
