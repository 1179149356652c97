import type { Attribute, Table } from '../../engine/model.js';
import { writeText } from '../../expression/index.js';
import { Outputs, ref, typeOf, widerOf } from '../outputs.js';
import { AMOUNTS, MERGE_KEYS, pairs } from '../pairs.js';
import { lefts, pull, rights } from '../pipes.js';
import { aTable, oneOf } from '../questions.js';
import { scenario } from '../scenario.js';

export const compare = scenario({
  name: 'compare',
  label: 'Compare by key',
  help: 'Reconcile two tables: what is missing from either, and where the amounts differ.',
  like: 'SUMIFS on both sides',
  icon: 'git-compare-arrows',
  questions: {
    first: aTable({ label: 'First table' }),
    second: aTable({ label: 'Table to compare it with' }),
    keys: pairs({
      label: 'Match on',
      help: 'Such as the invoice number. Use more rows if it takes several to match.',
      of: ['first', 'second'],
      as: MERGE_KEYS,
    }),
    amounts: pairs({
      label: 'Amounts that should agree',
      help: 'Several records with one key are added up first.',
      of: ['first', 'second'],
      as: AMOUNTS,
      optional: true,
    }),
    keep: oneOf({ label: 'Show' }, { all: 'Every key', differences: 'Only the differences' }),
    comments: oneOf(
      {
        label: 'Comments',
        help: 'A column to explain differences in. What you type stays with its key, run after run.',
      },
      { none: 'None', kept: 'Add a Comment column' },
    ),
  },
  build({ first, second, keys, amounts, keep, comments }) {
    const outputs = comments === 'kept' ? primaryKey(lefts(keys), first, second) : new Outputs().keys(lefts(keys));
    const differences = amounts.map((pair) => {
      const [left, right] = pair;
      const own = outputs.add(`${first.name} ${left.name}`, typeOf(left), `sum(${ref('in', left)})`);
      const theirs = outputs.add(`${second.name} ${right.name}`, typeOf(right), `sum(${ref('in2', right)})`);
      const name = amounts.length === 1 ? 'Difference' : `${left.name} Difference`;
      return outputs.add(name, widerOf(pair), `ifNull(${ref('_out', own)} - ${ref('_out', theirs)}, 0)`);
    });
    const differs = differences.map((each) => `${ref('_out', each)} != 0`).join(' || ');
    const cases = [
      `[countElements(in2) == 0, ${writeText(`Only in ${first.name}`)}]`,
      `[countElements(in) == 0, ${writeText(`Only in ${second.name}`)}]`,
      ...(differs ? [`[${differs}, "Different"]`] : []),
    ];
    const status = outputs.add('Status', { type: 'string' }, `switch(${cases.join(', ')}, "Matched")`);
    if (comments === 'kept') outputs.add('Comment', { type: 'string' }, undefined, { kept: true });
    return {
      name: `${first.name} against ${second.name}`,
      type: 'merge',
      outputFilter: keep === 'differences' ? `${ref('_out', status)} != "Matched"` : undefined,
      pipes: [pull('in', first, lefts(keys)), pull('in2', second, rights(keys))],
      attributes: outputs.attributes,
    };
  },
});

/**
 * A Kept attribute needs a primary key, which cannot be null, and a bank's own charges have no reference. So a blank
 * code is spelt out, with its side: each side's blanks make a record of their own.
 */
function primaryKey(keys: readonly Attribute[], first: Table, second: Table): Outputs {
  const outputs = new Outputs();
  const blank = `if(countElements(in) > 0, ${writeText(`(blank in ${first.name})`)}, ${writeText(`(blank in ${second.name})`)})`;
  for (const [at, key] of keys.entries()) {
    const value = `_key[${at + 1}]`;
    const text = key.type === 'string' ? value : key.type === 'integer' ? `toString(${value})` : undefined;
    if (text) outputs.add(key.name, { type: 'string' }, `ifNull(${text}, ${blank})`, { primaryKey: true });
    else outputs.add(key.name, typeOf(key), value, { primaryKey: true });
  }
  return outputs;
}
