import { z } from 'zod';
import type { ColumnSort } from '../engine/reading/screen.js';
import type { FieldKind, References } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { editList, unlessEmpty } from '../property-tab/kinds/references.js';
import { rowOf as readShort } from '../property-tab/kinds/sort.js';
import {
  describeSource,
  nameOrRow,
  resolveSource,
  SOURCE_KEYS,
  sourceIds,
  sourcesFromForm,
  sourceView,
  writeSource,
  type WrittenSource,
} from './written-source.js';

interface Row extends WrittenSource {
  readonly descending?: boolean;
}

type Written = string | Row;

const USAGE = 'must be a list of attribute names, each with desc after it if need be, such as [Day desc, Ref].';

function rowOf(written: Written, references: References): Row {
  return typeof written === 'string' ? readShort(written, references) : written;
}

function short(written: Written): string {
  return typeof written === 'string' ? written : `${describeSource(written)}${written.descending ? ' desc' : ''}`;
}

/** A pipe's sort, which may also go through a relationship or name a view's aggregate. */
export const sortOrderKind: FieldKind<ColumnSort[], Written[]> = {
  widget: 'sort-order/keys',
  takes:
    'a list of attribute names, each optionally followed by `desc`, or of `attribute` with `relationship`, `aggregate` and `descending`',
  schema: z.array(nameOrRow(z.strictObject({ ...SOURCE_KEYS, descending: z.boolean().optional() }), USAGE), {
    error: USAGE,
  }),
  resolve: (list, references) =>
    list
      .map((written) => rowOf(written, references))
      .map((row) => ({ ...resolveSource(row, references), descending: row.descending ?? false })),
  write: (keys, references) =>
    keys
      .map((key): Row => ({ ...writeSource(key, references), descending: key.descending }))
      .map((row) => (rowOf(short(row), references).attribute === row.attribute ? short(row) : row)),
  fromForm: (form, key) => {
    const directions = postedList(form, `${key}.direction`);
    return unlessEmpty(
      sourcesFromForm(form, key).map((row, at) => ({ ...row, descending: directions[at] === 'desc' })),
    );
  },
  view: (list = [], references) => ({
    rows: list.map((written) => rowOf(written, references)).map((row) => ({ ...row, ...sourceView(row, references) })),
  }),
  summary: (list) => list.map(short).join(', '),
  ids: (keys) => keys.flatMap(sourceIds),
  editRows: (list = [], edit) => editList<Written>(list, edit, { attribute: '' }),
};
