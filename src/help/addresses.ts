import type { Declaration } from '../property-tab/declaration.js';

export const INDEX_PAGE = 'README';

/** Keeps a heading's id apart from the shell's own, such as "tabs". */
export const HEADING_PREFIX = 'on-';

/** The guide to each type of object, by its declaration's name. */
const GUIDES: Readonly<Record<string, string>> = {
  action: 'actions',
  'analysis-model': 'diagrams',
  application: 'portal',
  attribute: 'tables#attributes',
  'database-collector': 'collectors#database-collector',
  'database-exporter': 'exporters#databases',
  datasource: 'datasources',
  erd: 'diagrams',
  'file-collector': 'collectors#file-collector',
  'file-exporter': 'exporters#files',
  'file-table': 'file-tables',
  filter: 'views#filters',
  'http-collector': 'collectors#http-collector',
  'http-exporter': 'exporters#http',
  'mail-account': 'mail',
  pipe: 'tables#pipes',
  relationship: 'diagrams#relationships',
  sequence: 'tables#sequences',
  'sort-order': 'views#filters',
  system: 'console#the-system-configuration',
  table: 'tables',
  'task-plan': 'task-plans',
  view: 'views',
};

/** `place` is a page's name, perhaps with `#` and a heading's. */
export function pageAddress(place: string): string {
  return place === INDEX_PAGE ? '/help' : `/help/${place.replace('#', `#${HEADING_PREFIX}`)}`;
}

export function guideAddress({ name }: Declaration): string | undefined {
  const place = GUIDES[name];
  return place && pageAddress(place);
}
