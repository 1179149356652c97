import { tableWithId, type Plain } from '../model/definitions.js';
import type { ChildType } from '../model/object-type.js';
import { AS_ITS_TABLE } from '../permissions/sections.js';
import { AUDIT_SUMMARY, DESCRIPTION, ERRORS, nameField, PARENT_DETAILS, USED_BY } from '../property-tab/common.js';
import { sortOrderKind } from './sort-order-kind.js';
import { SortOrderEntity } from './sort-order.entity.js';
import { attributeOf } from './source-problem.js';

export const SORT_ORDER_TYPE: ChildType<Plain<SortOrderEntity>> = {
  declaration: {
    name: 'sort-order',
    label: 'Sort Order',
    icon: 'arrow-down-wide-narrow',
    sections: [
      PARENT_DETAILS,
      { title: 'Basic Settings', fields: [nameField("What the table's views offer it as."), DESCRIPTION] },
      {
        title: 'Sort',
        fields: [
          {
            property: 'sort',
            label: 'Sort',
            help: 'Each attribute orders the records that those above it leave tied. Nulls come last.',
            kind: sortOrderKind,
            default: [],
          },
        ],
      },
      ERRORS,
      USED_BY,
      AS_ITS_TABLE,
      AUDIT_SUMMARY,
    ],
  },
  entity: SortOrderEntity,
  collection: 'tables',
  list: { key: 'sortOrders', most: 200 },
  problems: (model, { tableId, sort }) => {
    if (sort.length === 0) return [{ property: 'sort', message: 'Add an attribute to sort by.' }];
    return sort.flatMap((key) => {
      const found = attributeOf(model, tableWithId(model, tableId), key);
      return 'message' in found ? { property: 'sort', message: found.message } : [];
    });
  },
  summary: (model, { tableId, sort }) =>
    sort
      .map((key) => {
        const found = attributeOf(model, tableWithId(model, tableId), key);
        return `${'name' in found ? found.name : '?'}${key.descending ? ' desc' : ''}`;
      })
      .join(', '),
};
