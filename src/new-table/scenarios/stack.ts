import { writeText } from '../../expression/index.js';
import { Outputs, ref, widerOf } from '../outputs.js';
import { pairs, STACKED, type Pair } from '../pairs.js';
import { pull, rights } from '../pipes.js';
import { aTable, ownAttributes } from '../questions.js';
import { scenario } from '../scenario.js';

/** `_this` reads by name, so it serves only where the two are named and typed alike. */
function either([left, right]: Pair): string {
  const areAlike = left.name === right.name && left.type === right.type;
  return areAlike ? ref('_this', left) : `ifNull(${ref('in', left)}, ${ref('in2', right)})`;
}

export const stack = scenario({
  name: 'stack',
  label: 'Stack two lists',
  help: 'Put one table under another, with their columns lined up.',
  like: 'VSTACK, or pasting below',
  icon: 'rows-2',
  questions: {
    first: aTable({ label: 'First table' }),
    second: aTable({ label: 'Table to go under it' }),
    same: pairs({
      label: 'Line up',
      help: "Any other attribute is kept too, and is blank in the other table's records.",
      of: ['first', 'second'],
      as: STACKED,
    }),
  },
  build({ first, second, same }) {
    const outputs = new Outputs();
    for (const attribute of ownAttributes(first)) {
      const pair = same.find(([left]) => left === attribute);
      if (pair) outputs.add(attribute.name, widerOf(pair), either(pair));
      else outputs.copy('in', first, [attribute]);
    }
    const unpaired = ownAttributes(second).filter((each) => !rights(same).includes(each));
    outputs.copy('in2', second, unpaired);
    outputs.add(
      'Source',
      { type: 'string' },
      `if(_pipeName == "in", ${writeText(first.name)}, ${writeText(second.name)})`,
    );
    return {
      name: `${first.name} and ${second.name}`,
      pipes: [pull('in', first), pull('in2', second)],
      attributes: outputs.attributes,
    };
  },
});
