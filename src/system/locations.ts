import { join } from 'node:path';
import type { Settings } from '../platform/settings.js';
import type { SystemEntity } from './system.entity.js';

type DataFolder = Pick<Settings, 'dataDir'>;

/** The folder under which file collectors read. It may not exist yet. */
export function importLocation(system: Pick<SystemEntity, 'importLocation'>, { dataDir }: DataFolder): string {
  return system.importLocation ?? join(dataDir, 'import');
}

/** The folder under which file exporters write. It may not exist yet. */
export function exportLocation(system: Pick<SystemEntity, 'exportLocation'>, { dataDir }: DataFolder): string {
  return system.exportLocation ?? join(dataDir, 'export');
}
