import { SCALAR_TYPES, type ScalarType } from '../platform/value-type.js';
import { AUDIT_SUMMARY, DESCRIPTION, ERRORS, PARENT_DETAILS } from '../property-tab/common.js';
import type { Declaration, Field } from '../property-tab/declaration.js';
import { checkboxKind, choiceKind, expressionKind, nameKind, wholeNumberKind } from '../property-tab/kinds/simple.js';

export const MAX_ATTRIBUTES = 1000;

function ofType(...types: ScalarType[]): Field['shownWhen'] {
  return {
    description: `attributes of type ${types.map((type) => SCALAR_TYPES[type].label).join(' or ')}`,
    test: ({ type = 'string' }) => types.includes(type as ScalarType),
  };
}

export const ATTRIBUTE: Declaration = {
  name: 'attribute',
  label: 'Attribute',
  icon: 'columns-3',
  sections: [
    PARENT_DETAILS,
    {
      title: 'Basic Settings',
      fields: [
        {
          property: 'name',
          label: 'Name',
          help: 'Renaming it also rewrites the expressions that use it.',
          kind: nameKind(),
        },
        {
          property: 'type',
          label: 'Type',
          help: 'Use Decimal for money: it is exact, and Float is not.',
          kind: choiceKind(SCALAR_TYPES),
          default: 'string',
          redraws: true,
        },
        {
          property: 'length',
          label: 'Length',
          help: 'The most characters. Longer text is an error, and is never cut.',
          kind: wholeNumberKind(1, 100_000_000),
          default: null,
          shownWhen: ofType('string', 'bigstring'),
        },
        {
          property: 'precision',
          label: 'Precision',
          help: 'The most digits. Left blank, it holds any 64-bit number.',
          kind: wholeNumberKind(1, 38),
          default: null,
          shownWhen: ofType('integer'),
        },
        {
          property: 'significantFigures',
          label: 'Significant Figures',
          help: 'The most digits in all. Left blank, there is no limit.',
          kind: wholeNumberKind(1, 1000),
          default: null,
          shownWhen: ofType('decimal'),
        },
        {
          property: 'decimalPlaces',
          label: 'Decimal Places',
          help: 'A computed value is rounded to this, half away from zero. Left blank, every digit is kept.',
          kind: wholeNumberKind(0, 1000),
          default: null,
          shownWhen: ofType('decimal'),
        },
        {
          property: 'expression',
          label: 'Expression',
          help: 'How a run computes it, such as in.Qty * in.Price. Earlier attributes are _out.Name.',
          kind: expressionKind,
          default: null,
        },
        {
          property: 'order',
          label: 'Order',
          help: 'Its place among the attributes, which are computed in this order. Left blank, it goes last.',
          kind: wholeNumberKind(1, 1_000_000),
          default: null,
          positional: true,
        },
        {
          property: 'local',
          label: 'Local',
          help: 'A step on the way: later expressions can use it through _out, but it is not stored.',
          kind: checkboxKind,
          default: false,
        },
        {
          property: 'primaryKey',
          label: 'Primary Key',
          help: 'No two active records may share its value. Tick several for a key of several parts.',
          kind: checkboxKind,
          default: false,
        },
        DESCRIPTION,
      ],
    },
    ERRORS,
    AUDIT_SUMMARY,
  ],
};
