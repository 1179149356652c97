import { Outputs, ref, widerOf } from '../outputs.js';
import { LOOKUP_KEYS, pairs } from '../pairs.js';
import { lookUp, ON_NO_MATCH, pull } from '../pipes.js';
import { amounts, anAttribute, aTable, DATES, NUMBERS } from '../questions.js';
import { scenario } from '../scenario.js';

const ENDING = /\b(to|until|ends?|expires|expiry)\b/i;
const QUANTITY = /qty|quantity|units/i;

export const priceByDate = scenario({
  name: 'price-by-date',
  label: 'Price by date',
  help: 'Give each record the price or rate that held on its day.',
  like: 'an approximate VLOOKUP',
  icon: 'calendar-clock',
  questions: {
    source: aTable({ label: 'Table to price' }),
    prices: aTable({ label: 'Table of prices' }),
    keys: pairs({
      label: 'Match on',
      help: 'Such as the product or the currency. Leave it blank if one price holds for everything.',
      of: ['source', 'prices'],
      as: LOOKUP_KEYS,
      optional: true,
    }),
    day: anAttribute({ label: 'Date of each record', of: 'source', kind: DATES, propose: (offered) => offered }),
    from: anAttribute({
      label: 'First day of each price',
      help: 'The latest to have begun is used. Of two that begin together, the first listed.',
      of: 'prices',
      kind: DATES,
      propose: (offered) => offered.filter(({ name }) => !ENDING.test(name)),
    }),
    until: anAttribute({
      label: 'Last day of each price',
      help: 'Without one, a price holds until the next begins.',
      of: 'prices',
      kind: DATES,
      optional: true,
      propose: (offered) => offered.filter(({ name }) => ENDING.test(name)),
    }),
    price: anAttribute({ label: 'Price', of: 'prices', kind: NUMBERS, propose: amounts }),
    quantity: anAttribute({
      label: 'Multiply it by',
      of: 'source',
      kind: NUMBERS,
      optional: true,
      propose: (offered) => offered.filter(({ name }) => QUANTITY.test(name)),
    }),
    onNoMatch: ON_NO_MATCH,
  },
  build({ source, prices, keys, day, from, until, price, quantity, onNoMatch }) {
    const outputs = new Outputs().copy('in', source).copy('price', prices, [price]);
    if (quantity) outputs.add('Value', widerOf([quantity, price]), `${ref('in', quantity)} * ${ref('price', price)}`);
    const expression = ref('in', day);
    const begun = { attribute: from.name, is: 'lessThanOrEqual', expression };
    const unended = until && {
      any: [
        { attribute: until.name, is: 'isNull' },
        { attribute: until.name, is: 'greaterThanOrEqual', expression },
      ],
    };
    const latest = {
      filter: { all: unended ? [begun, unended] : [begun] },
      sort: [{ attribute: from.name, descending: true }],
      maxPerGroup: 1,
    };
    return {
      name: `${source.name} priced`,
      pipes: [pull('in', source), { ...lookUp('price', prices, keys), ...latest, onNoMatch }],
      attributes: outputs.attributes,
    };
  },
});
