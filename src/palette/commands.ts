import type { TableDefinition } from '../model/definitions.js';
import { privilegeFor } from '../model/object-type.js';
import { childTypesOf, typeOfTable } from '../model/object-types.js';
import { FILE_TYPES } from '../model/registry.js';
import type { Privilege } from '../platform/context.js';
import { nounOf } from '../property-tab/declaration.js';
import { summaryOf } from '../records/table-summary.js';
import { TABLE_TYPE } from '../table/table.type.js';
import type { Action, Entry } from './entry.js';

function command(name: string, icon: string, needs: Privilege, action: Action, also?: string): Entry {
  return { name, icon, needs, action, also, kind: 'Command' };
}

export const COMMANDS: readonly Entry[] = [
  command('New table', 'plus', 'design', { go: '/new-table' }, 'create add'),
  command('Import files', 'upload', 'edit', { go: '/import' }, 'upload load csv excel'),
  command('Managed files', 'inbox', 'edit', { go: '/managed-files' }, 'upload collector tag'),
  command('Home', 'house', 'view', { go: '/' }, 'start'),
  command('Diagram of the whole model', 'workflow', 'design', { go: '/analysis-models' }, 'analysis pipes picture'),
  command('ERD of the whole model', 'network', 'design', { go: '/erds' }, 'diagram relationships keys'),
  command('Console', 'activity', 'design', { go: '/console' }, 'runs log'),
  command('Audit', 'scroll-text', 'design', { go: '/audit' }, 'history'),
  command('Recently deleted', 'archive-restore', 'design', { go: '/recently-deleted' }, 'restore tables undelete'),
  command('Functions', 'square-function', 'design', { go: '/functions' }, 'reference expressions help'),
  command('System Configuration', 'settings', 'administer', { tab: '/tabs/system/configuration' }, 'settings'),
  command('Users', 'users', 'administer', { go: '/accounts/users' }, 'accounts people'),
  command('Groups', 'users', 'administer', { go: '/accounts/groups' }, 'accounts'),
  command('Roles', 'users', 'administer', { go: '/accounts/roles' }, 'accounts privileges'),
  command('Your account', 'key-round', 'view', { go: '/account' }, 'password api tokens'),
  command('Manual', 'book-open', 'view', { go: '/help' }, 'help docs guide'),
  command('Tutorial', 'book-open', 'design', { go: '/help/tutorial' }, 'help start'),
  command('API reference', 'braces', 'view', { go: '/api-reference' }, 'rest openapi scripts help'),
  ...FILE_TYPES.map((type) => {
    const { declaration } = type;
    const name = `New ${type === TABLE_TYPE ? 'blank ' : ''}${nounOf(declaration)}`;
    return command(name, 'plus', privilegeFor(type), { tab: `/tabs/${declaration.name}/new` }, 'create add');
  }),
  command('Upload a model file', 'file-code', 'design', { go: '/model-file' }, 'apply yaml schema'),
  command('Download the model file', 'download', 'design', { download: '/model-file/download' }, 'dump export yaml'),
  command('Show or hide the repository', 'panel-left', 'view', { press: 'repository-toggle' }, 'sidebar'),
  command('Light theme', 'sun', 'view', { press: 'theme-light' }, 'mode'),
  command('Dark theme', 'moon', 'view', { press: 'theme-dark' }, 'mode'),
  command('System theme', 'monitor', 'view', { press: 'theme-system' }, 'mode'),
  command('Sign out', 'log-out', 'view', { press: 'sign-out' }, 'log out logout'),
];

export function commandsFor(table: TableDefinition): Entry[] {
  const { id, name: owner, computed, holdsFiles } = summaryOf(table);
  if (table.exports) return exporterCommands(table).map((entry) => ({ ...entry, owner }));
  const fill = computed
    ? command('Run Analysis', 'play', 'design', { post: `/tables/${id}/run` })
    : holdsFiles
      ? command('View Files', 'images', 'view', { go: `/tables/${id}/files` }, 'upload')
      : command('Import', 'upload', 'edit', { go: `/import?table=${id}` }, 'into upload load');
  return [
    // Enter alone chooses the first, so that one changes nothing.
    command('Show Data', 'sheet', 'view', { go: `/tables/${id}` }, 'records'),
    command('Properties', 'settings-2', 'design', { tab: `/tabs/table/${id}` }),
    fill,
    command('Show Recordsets', 'layers', 'view', { go: `/tables/${id}/recordsets` }, 'history'),
    command('Compare', 'git-compare-arrows', 'view', { go: `/tables/${id}/compare` }, 'what changed differences'),
    command('Show Diagram', 'workflow', 'design', { go: `/analysis-models?around=${id}` }, 'around pipes inputs'),
    command('Roll back', 'undo-2', 'design', { go: `/tables/${id}/rollback` }, 'rollback'),
    ...childTypesOf(typeOfTable(table)).map(({ declaration }) => {
      const tab = `/tabs/${declaration.name}/new?table=${id}`;
      return command(`New ${nounOf(declaration)}`, 'plus', 'design', { tab }, 'create add');
    }),
  ].map((entry) => ({ ...entry, owner }));
}

function exporterCommands({ id, kind, exports }: TableDefinition): Entry[] {
  return [
    command('Show Exports', 'history', 'design', { go: `/exporters/${id}` }),
    command('Properties', 'settings-2', 'design', { tab: `/tabs/${kind}/${id}` }),
    command('Run Export', 'play', 'design', { post: `/tables/${id}/run` }),
    ...(exports === 'http' ? [command('Show Replies', 'sheet', 'view', { go: `/tables/${id}` })] : []),
  ];
}
