import { AS_ITS_TABLE } from '../permissions/sections.js';
import {
  AUDIT_SUMMARY,
  DESCRIPTION,
  ERRORS,
  expression,
  flag,
  PARENT_DETAILS,
  USED_BY,
} from '../property-tab/common.js';
import type { Declaration, Field, Section } from '../property-tab/declaration.js';
import { fileTableKind } from '../property-tab/kinds/references.js';
import {
  checkboxKind,
  choiceKind,
  expressionKind,
  linesKind,
  nameKind,
  ruleKind,
  TEXT,
  wholeNumberKind,
} from '../property-tab/kinds/simple.js';
import { ATTRIBUTE_TYPES, isFileType, type AttributeType } from './attribute-types.js';
import { hasType, isInMemory, isSet } from './conditions.js';

export const MAX_ATTRIBUTES = 1000;

const CHOICE = TEXT.refine(
  (text) => text !== '' && text === text.trim() && !text.includes('\n'),
  'must each be one line of text, with no space at either end.',
);

function ofType(...types: AttributeType[]): Field['shownWhen'] {
  return {
    description: `attributes of type ${types.map((type) => ATTRIBUTE_TYPES[type].label).join(' or ')}`,
    test: ({ type = 'string' }) => types.includes(type as AttributeType),
  };
}

/** A collector stores nothing, so its attributes only name and type what it reads. */
const OF_COLLECTORS = [
  'name',
  'type',
  'length',
  'precision',
  'significantFigures',
  'decimalPlaces',
  'order',
  'description',
];

/** An exporter's are also computed. */
const OF_EXPORTERS = ['expression', 'local'];

function onlyWhereMeant(field: Field): Field {
  if (OF_COLLECTORS.includes(field.property)) return field;
  const { shownWhen } = field;
  const lacking = OF_EXPORTERS.includes(field.property) ? /-collector$/ : /-(collector|exporter)$/;
  return {
    ...field,
    shownWhen: {
      description: shownWhen?.description ?? 'attributes of a table',
      test: (own, table) => !lacking.test(String(table.kind)) && (shownWhen?.test(own, table) ?? true),
    },
  };
}

function byKindOfTable(sections: readonly Section[]): Section[] {
  return sections.map((section) =>
    section.fields ? { ...section, fields: section.fields.map(onlyWhereMeant) } : section,
  );
}

export const ATTRIBUTE: Declaration = {
  name: 'attribute',
  label: 'Attribute',
  icon: 'columns-3',
  sections: byKindOfTable([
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
          kind: choiceKind(ATTRIBUTE_TYPES),
          default: 'string',
          redraws: true,
        },
        {
          property: 'fileTableId',
          label: 'File Table',
          help: "Where its files are kept. To expressions, a File is its record's UID, and Files are their Folder Id.",
          kind: fileTableKind,
          default: null,
          shownWhen: ofType('file', 'files'),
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
        flag(
          'indexed',
          'Indexed',
          "Sorting and filtering by it are quick at any size. The table's Index Scheme says where.",
          {
            shownWhen: {
              description: 'attributes that are not of type Bigstring',
              test: ({ type }) => type !== 'bigstring',
            },
          },
        ),
        flag(
          'displayName',
          'Display Name',
          "Where another table's foreign key refers to a record, this value stands for it.",
        ),
        flag('cached', 'Cached', "The set's next record can read this one's value as _cache.Name.", {
          shownWhen: {
            description: 'attributes of a Calculate by Set, a Merge or an Aggregate',
            test: (_own, table) => hasType(table, 'calculateBySet', 'merge', 'aggregate'),
          },
        }),
        flag('key', 'Key', 'Only the last record for each key comes out. The one before it is _cacheRecord.', {
          shownWhen: { description: 'attributes of an In Memory table', test: (_own, table) => isInMemory(table) },
        }),
        flag('kept', 'Kept', 'People fill it in, and its value follows the primary key into each new recordset.'),
        {
          property: 'display',
          label: 'Display',
          help: "How a web address in it is shown. Only a file table's Url has a preview: any other is a link.",
          kind: choiceKind({ text: { label: 'Text' }, link: { label: 'Link' }, preview: { label: 'Preview' } }),
          default: 'text',
          shownWhen: ofType('string'),
        },
        DESCRIPTION,
      ],
    },
    {
      title: 'Validation',
      folded: true,
      fields: [
        flag('mandatory', 'Mandatory', 'A manual change or an import may not leave it blank.'),
        expression(
          'defaultExpression',
          'Default',
          'Its value where a new record leaves it blank, such as "open" or today().',
          { kind: ruleKind },
        ),
        {
          property: 'choices',
          label: 'Choices',
          help: 'The only values that can be typed or imported. With none, any value will do.',
          kind: linesKind('a list of values, such as [open, closed]', CHOICE),
          default: [],
        },
        expression(
          'validationExpression',
          'Validation Expression',
          'Must be true of each typed or imported record, such as _out.Rate >= 0.',
          { kind: ruleKind },
        ),
      ],
    },
    ERRORS,
    USED_BY,
    AS_ITS_TABLE,
    AUDIT_SUMMARY,
  ]),
  check: (own) =>
    isFileType(own.type) && !isSet(own, 'fileTable') ? [{ key: 'fileTable', message: 'File Table is needed.' }] : [],
  toObject: (values) =>
    isFileType(values.type) ? { ...values, type: 'integer', holds: values.type } : { ...values, holds: null },
  toFields: (object) => (object.type === 'integer' && object.holds ? { ...object, type: object.holds } : object),
};
