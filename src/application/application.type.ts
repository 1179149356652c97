import type { ObjectType } from '../model/object-type.js';
import { APPLICATION_PERMISSIONS } from '../permissions/sections.js';
import { AUDIT_SUMMARY, DESCRIPTION, nameField, USED_BY } from '../property-tab/common.js';
import { ApplicationEntity } from './application.entity.js';

export const APPLICATION_TYPE: ObjectType = {
  declaration: {
    name: 'application',
    label: 'Application',
    icon: 'folder',
    sections: [
      {
        title: 'Basic Settings',
        fields: [nameField('A folder in the repository. An object joins it under Parent Details.'), DESCRIPTION],
      },
      { ...USED_BY, folded: undefined },
      APPLICATION_PERMISSIONS,
      AUDIT_SUMMARY,
    ],
  },
  entity: ApplicationEntity,
  collection: 'applications',
  blank: { applicationId: null },
};
