import { diagramDeclaration } from '../diagram/diagram.declaration.js';
import type { DiagramDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { counted } from '../platform/wording.js';
import { ErdEntity } from './erd.entity.js';

export const ERD_TYPE: ObjectType<DiagramDefinition> = {
  declaration: diagramDeclaration(
    { name: 'erd', label: 'ERD', icon: 'network' },
    'The tables that it shows, with every relationship between them.',
  ),
  entity: ErdEntity,
  collection: 'erds',
  address: ({ id }) => `/erds/${id}`,
  summary: (_model, { tableIds }) => counted(tableIds.length, 'table'),
};
