import type { TableDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { kindOfTable } from '../table/table.type.js';
import { FILE_TABLE } from './file-table.declaration.js';
import { FileTableEntity } from './file-table.entity.js';
import { fixedParts } from './fixed-parts.js';

export const FILE_TABLE_TYPE: ObjectType<TableDefinition> = {
  ...kindOfTable({ defaultDataRange: 'all', trackSupersededData: true }),
  declaration: FILE_TABLE,
  extension: FileTableEntity,
  holds: (list) => list !== 'attributes' && list !== 'pipes',
  fixed: fixedParts,
  address: ({ id }) => `/tables/${id}`,
};
