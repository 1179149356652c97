import { tableOf } from '../engine/model.js';
import { resolve } from '../engine/relations/links.js';
import type { RelationshipDefinition } from '../model/definitions.js';
import type { ChildType } from '../model/object-type.js';
import { AS_ITS_TABLE } from '../permissions/sections.js';
import { AUDIT_SUMMARY, DESCRIPTION, ERRORS, nameField, PARENT_DETAILS, USED_BY } from '../property-tab/common.js';
import type { Declaration } from '../property-tab/declaration.js';
import { namedKind, tableKind } from '../property-tab/kinds/references.js';
import { RelationshipEntity } from './relationship.entity.js';

const MOST_RELATIONSHIPS = 100;

const attributeKind = namedKind('attribute', ({ source }) => source?.attributes);

const RELATIONSHIP: Declaration = {
  name: 'relationship',
  label: 'Relationship',
  icon: 'link-2',
  sections: [
    PARENT_DETAILS,
    {
      title: 'Basic Settings',
      fields: [
        nameField('What the other record is to this one, such as Customer.'),
        {
          property: 'foreignKeyId',
          label: 'Foreign Key',
          help: "The attribute of this table that names another record. It has the key's type.",
          kind: attributeKind,
          default: null,
        },
        {
          property: 'targetId',
          label: 'Refers To',
          help: 'The table that holds the other record. It may be this one.',
          kind: tableKind,
          default: null,
          redraws: true,
        },
        {
          property: 'keyId',
          label: 'Key',
          help: "That table's primary key, or its UID.",
          kind: attributeKind,
          source: 'targetId',
          default: null,
        },
        DESCRIPTION,
      ],
    },
    ERRORS,
    USED_BY,
    AS_ITS_TABLE,
    AUDIT_SUMMARY,
  ],
};

export const RELATIONSHIP_TYPE: ChildType<RelationshipDefinition> = {
  declaration: RELATIONSHIP,
  entity: RelationshipEntity,
  collection: 'tables',
  list: { key: 'relationships', most: MOST_RELATIONSHIPS },
  problems(model, relationship) {
    const link = resolve(model, tableOf(model, relationship.tableId), relationship);
    return 'message' in link ? [link] : [];
  },
  summary(model, relationship) {
    const link = resolve(model, tableOf(model, relationship.tableId), relationship);
    return 'message' in link ? '' : `${link.foreignKey.name} names ${link.key.name} of ${link.target.name}`;
  },
};
