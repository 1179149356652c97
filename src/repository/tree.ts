import { APPLICATION_TYPE } from '../application/application.type.js';
import { byName, type Definitions } from '../model/definitions.js';
import { FILE_TYPES } from '../model/registry.js';
import { TABLE_TYPE } from '../table/table.type.js';
import type { Folder } from '../view/listed-views.js';
import type { Listed } from './repository.service.js';

const ORDER = [TABLE_TYPE, ...FILE_TYPES.filter((type) => type !== TABLE_TYPE && type !== APPLICATION_TYPE)];

/** Each application with its objects by type, and then those that are in none. `folders` has the views that stand without their tables. */
export function treeOf(model: Definitions, listed: readonly Listed[], folders: readonly Folder[]): object {
  const viewsIn = (folder: number | null): Folder['views'] => folders.find(({ id }) => id === folder)?.views ?? [];
  const groupsIn = (folder: number | null): object[] =>
    ORDER.flatMap((type) => {
      const items = listed.filter((each) => each.type === type && each.applicationId === folder);
      const { name, label } = type.declaration;
      return items.length > 0 ? [{ domId: ['tree', folder, `${name}s`].filter(Boolean).join('-'), label, items }] : [];
    });
  return {
    applications: byName(model.applications)
      .map(({ id, name }) => ({ id, name, views: viewsIn(id), groups: groupsIn(id) }))
      .filter(({ id, views, groups }) => views.length + groups.length > 0 || listed.some((each) => each.id === id)),
    views: viewsIn(null),
    groups: groupsIn(null),
  };
}
