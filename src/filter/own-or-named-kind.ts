import { z } from 'zod';
import type { Filter } from '../engine/filter/filter.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { posted } from '../property-tab/kinds/posted.js';
import { idOfNamed, nameOfId, optionsOf } from '../property-tab/kinds/references.js';
import { filterKind } from './filter-kind.js';
import { namedIdOf, type NamedFilter } from './named-filter.js';
import type { WrittenGroup } from './written-filter.js';

type Written = string | WrittenGroup;

const groupOf = (written: Written | undefined): WrittenGroup | undefined =>
  typeof written === 'string' ? undefined : written;

/** A filter that is written in place, or the name of one of the table's. */
export const ownOrNamedFilterKind: FieldKind<Filter, Written> = {
  widget: 'filter',
  takes: `${filterKind.takes}; or the name of one of the table's filters`,
  schema: z.unknown().transform((written, context) => {
    if (typeof written === 'string') return written;
    const parsed = filterKind.schema.safeParse(written);
    for (const issue of parsed.error?.issues ?? []) context.addIssue({ ...issue });
    return parsed.data ?? z.NEVER;
  }),
  resolve: (written, references): Filter | NamedFilter =>
    typeof written === 'string'
      ? { match: 'all', terms: [], filterId: idOfNamed('filter', references.source?.list('filters'), written) }
      : filterKind.resolve(written, references),
  write: (filter, references) => {
    const id = namedIdOf(filter);
    return id === undefined ? filterKind.write(filter, references) : nameOfId(references.source?.list('filters'), id);
  },
  fromForm: (form, key) => posted(form, `${key}.named`) ?? filterKind.fromForm(form, key),
  view: (written, references, key) => {
    const chosen = typeof written === 'string' ? written : undefined;
    const named = optionsOf(references.source?.list('filters') ?? [], chosen).filter(({ value }) => value);
    return { ...filterKind.view(groupOf(written), references, key), named, isNamed: chosen !== undefined };
  },
  summary: (written) => (typeof written === 'string' ? written : filterKind.summary(written)),
  editRows: (written, edit) => filterKind.editRows?.(groupOf(written), edit) ?? {},
  ids: (filter) => {
    const id = namedIdOf(filter);
    return id === undefined ? (filterKind.ids?.(filter) ?? []) : [id];
  },
  mapExpressions: (filter, change) =>
    namedIdOf(filter) === undefined ? (filterKind.mapExpressions?.(filter, change) ?? filter) : filter,
};
