import { z } from 'zod';
import { PERIODS, type Period } from '../engine/reading/periods.js';
import type { FieldKind, Form, References, RowEdit } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { editList, idOfNamed, nameOfId, unlessEmpty } from '../property-tab/kinds/references.js';
import { NAME, TEXT } from '../property-tab/kinds/simple.js';
import {
  describeSource,
  nameOrRow,
  pairValue,
  readPair,
  resolveSource,
  SOURCE_KEYS,
  sourceIds,
  sourcesFromForm,
  sourceView,
  writeSource,
  type WrittenSource,
} from '../sort-order/written-source.js';
import type { ViewAttribute } from './view.entity.js';

const DISPLAYS = { text: 'Text', link: 'Link', preview: 'Preview' } as const;
const DISPLAY_NAMES = Object.keys(DISPLAYS) as (keyof typeof DISPLAYS)[];
const PERIOD_NAMES = Object.keys(PERIODS) as Period[];
const [LEAST_WIDTH, MOST_WIDTH] = [20, 2000];

interface Row extends WrittenSource {
  readonly by?: Period;
  readonly label?: string;
  readonly format?: string;
  readonly display?: keyof typeof DISPLAYS;
  readonly width?: string | number;
  readonly quickFilter?: string;
  readonly selectionView?: { readonly table: string; readonly view: string };
}

type Written = string | Row;

const USAGE = 'must be a list such as [Account, { attribute: Owed, label: Debt, aggregate: sum, format: "#,##0.00" }].';
const WIDTH_USAGE = `needs "width" to be a whole number of pixels from ${LEAST_WIDTH} to ${MOST_WIDTH}.`;
const SELECTION_USAGE = 'needs "selectionView" to be such as { table: Accounts, view: Open accounts }.';

const ROW = z.strictObject({
  ...SOURCE_KEYS,
  by: z.enum(PERIOD_NAMES, { error: `needs "by" to be one of: ${PERIOD_NAMES.join(', ')}.` }).optional(),
  label: NAME.optional(),
  format: TEXT.optional(),
  display: z.enum(DISPLAY_NAMES, { error: `needs "display" to be one of: ${DISPLAY_NAMES.join(', ')}.` }).optional(),
  width: z
    .union([z.string(), z.number()], { error: WIDTH_USAGE })
    .refine((width) => Number.isInteger(+width) && +width >= LEAST_WIDTH && +width <= MOST_WIDTH, WIDTH_USAGE)
    .optional(),
  quickFilter: TEXT.optional(),
  selectionView: z.strictObject({ table: TEXT, view: TEXT }, { error: SELECTION_USAGE }).optional(),
});

function rowOf(written: Written): Row {
  return typeof written === 'string' ? { attribute: written } : written;
}

function withoutBlanks<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value)) as Partial<Values>;
}

function resolveRow(row: Row, references: References): ViewAttribute {
  const { by, label, format, display, width, quickFilter, selectionView } = row;
  const tableId = selectionView ? idOfNamed('table', references.tables, selectionView.table) : 0;
  const selection = selectionView && {
    tableId,
    viewId: idOfNamed('view', references.table(tableId)?.list('views'), selectionView.view),
  };
  return {
    ...resolveSource(row, references),
    ...withoutBlanks({ by, label, format, display, width: Number(width), quickFilter, selection }),
  };
}

function writeRow(attribute: ViewAttribute, references: References): Written {
  const { by, label, format, display, width, quickFilter, selection } = attribute;
  const selectionView = selection && {
    table: nameOfId(references.tables, selection.tableId),
    view: nameOfId(references.table(selection.tableId)?.list('views'), selection.viewId),
  };
  const row = {
    ...writeSource(attribute, references),
    ...withoutBlanks({ by, label, format, display, width, quickFilter, selectionView }),
  } as Row;
  return Object.keys(row).length === 1 ? row.attribute : row;
}

function rowsFromForm(form: Form, key: string): Row[] {
  const [periods, labels, formats, displays, widths, quickFilters, selections] = [
    ...['by', 'label', 'format', 'display', 'width', 'quickFilter', 'selectionView'],
  ].map((name) => postedList(form, `${key}.${name}`));
  return sourcesFromForm(form, key).map((source, at) => {
    const [table, view] = readPair(selections?.[at]);
    return {
      ...source,
      ...withoutBlanks({
        by: PERIOD_NAMES.find((name) => name === periods?.[at]),
        label: labels?.[at]?.trim(),
        format: formats?.[at],
        display: DISPLAY_NAMES.find((name) => name === displays?.[at]),
        width: widths?.[at]?.trim(),
        quickFilter: quickFilters?.[at],
        selectionView: view ? { table, view } : undefined,
      }),
    };
  });
}

function viewOption({ table, view }: NonNullable<Row['selectionView']>): object {
  return { value: pairValue(table, view), label: `${table} › ${view}` };
}

function rowView(row: Row, references: References): object {
  return {
    ...row,
    ...sourceView(row, references),
    ownLabel: row.label,
    chosen: describeOptions(row),
    periods: PERIOD_NAMES.map((value) => ({ value, label: PERIODS[value].label, selected: value === row.by })),
    displays: DISPLAY_NAMES.map((value) => ({ value, label: DISPLAYS[value], selected: value === row.display })),
    selectionView: row.selectionView && viewOption(row.selectionView),
  };
}

function everyViewOption(references: References): object[] {
  return references.tables.flatMap(({ id, name: table }) =>
    (references.table(id)?.list('views') ?? []).map(({ name: view }) => viewOption({ table, view })),
  );
}

function describeOptions({ by, label, format, display, width, quickFilter, selectionView: from }: Row): string {
  const options = [
    by && `by ${by}`,
    label && `as ${label}`,
    format,
    display,
    width && `${width} px`,
    quickFilter && `only ${quickFilter}`,
  ];
  return [...options, from && `from ${from.table} › ${from.view}`].filter(Boolean).join('; ');
}

function describeRow(row: Row): string {
  const options = describeOptions(row);
  return describeSource(row) + (options && ` (${options})`);
}

function editRows(list: readonly Written[], edit: RowEdit): Written[] {
  const [position = 0] = edit.path;
  if (edit.action !== 'up') return editList(list, edit, '');
  return position > 0
    ? list.toSpliced(position - 1, 2, ...list.slice(position - 1, position + 1).reverse())
    : [...list];
}

export const viewAttributesKind: FieldKind<ViewAttribute[], Written[]> = {
  widget: 'view/attributes',
  takes:
    'a list of attribute names, or of `attribute` with `relationship`, `aggregate`, `by`, `label`, `format`, `display`, `width`, `quickFilter` and `selectionView`',
  schema: z.array(nameOrRow(ROW, USAGE), { error: USAGE }),
  resolve: (list, references) => list.map((written) => resolveRow(rowOf(written), references)),
  write: (attributes, references) => attributes.map((attribute) => writeRow(attribute, references)),
  fromForm: (form, key) => unlessEmpty(rowsFromForm(form, key)),
  view: (list = [], references) => ({
    rows: list.map((written) => rowView(rowOf(written), references)),
    views: everyViewOption(references),
  }),
  summary: (list) => list.map(rowOf).map(describeRow).join(', '),
  ids: (attributes) =>
    attributes.flatMap((each) => [...sourceIds(each), ...(each.selection ? [each.selection.viewId] : [])]),
  editRows: (list = [], edit) => editRows(list, edit),
};
