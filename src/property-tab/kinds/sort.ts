import { z } from 'zod';
import { findNamed } from '../../platform/names.js';
import type { FieldKind, References } from '../declaration.js';
import { postedList } from './posted.js';
import { attributeId, attributeIds, attributeName, attributeOptions, editList, unlessEmpty } from './references.js';
import { TEXT } from './simple.js';

interface Row {
  readonly attribute: string;
  readonly descending?: boolean;
}

/** `Day desc`, or in full where an attribute's own name ends like that. */
type Written = string | Row;

export function rowOf(written: Written, { source }: References): Row {
  if (typeof written !== 'string') return written;
  const [, attribute, direction] = /^(.*\S)\s+(asc|desc)$/is.exec(written) ?? [];
  if (!attribute || findNamed(source?.attributes ?? [], written)) return { attribute: written };
  return { attribute, descending: direction?.toLowerCase() === 'desc' };
}

function short(written: Written): string {
  return typeof written === 'string' ? written : `${written.attribute}${written.descending ? ' desc' : ''}`;
}

const USAGE = 'must be a list of attribute names, each with desc after it if need be, such as [Day desc, Ref].';

export const sortKind: FieldKind<{ attributeId: number; descending: boolean }[], Written[]> = {
  widget: 'rows',
  takes: 'a list of attribute names, each optionally followed by `desc`',
  schema: z.array(
    z.union([TEXT, z.strictObject({ attribute: TEXT, descending: z.boolean().optional() })], { error: USAGE }),
    { error: USAGE },
  ),
  resolve: (list, references) =>
    list
      .map((written) => rowOf(written, references))
      .map(({ attribute, descending = false }) => ({ attributeId: attributeId(references, attribute), descending })),
  write: (keys, references) =>
    keys
      .map((key) => ({ attribute: attributeName(references, key.attributeId), descending: key.descending }))
      .map((row) => (rowOf(short(row), references).attribute === row.attribute ? short(row) : row)),
  fromForm: (form, key) => {
    const directions = postedList(form, `${key}.direction`);
    return unlessEmpty(
      postedList(form, `${key}.attribute`).map((attribute, row) => ({
        attribute,
        descending: directions[row] === 'desc',
      })),
    );
  },
  view: (list = [], references) => ({
    hasDirection: true,
    rows: list
      .map((written) => rowOf(written, references))
      .map(({ attribute, descending }) => ({ attributes: attributeOptions(references, attribute), descending })),
  }),
  summary: (list) => list.map(short).join(', '),
  ids: attributeIds,
  editRows: (list = [], edit) => editList<Written>(list, edit, { attribute: '' }),
};
