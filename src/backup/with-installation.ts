import 'reflect-metadata';
import { DataSource } from 'typeorm';
import { AuditEntry } from '../platform/audit/audit-entry.entity.js';
import { open } from '../platform/database/connect.js';
import { Database } from '../platform/database/database.js';
import { dataSourceOptions } from '../platform/database/options.js';
import { resolveDatabaseUrl } from '../platform/postgres/database-url.js';
import type { Settings } from '../platform/settings.js';
import type { Installation } from './make-backup.js';

/** Connects without migrating: a backup takes the database as it is, and a restore needs it empty. */
export async function withInstallation<T>(
  settings: Settings,
  work: (installation: Installation) => Promise<T>,
): Promise<T> {
  const databaseUrl = await resolveDatabaseUrl(settings);
  const dataSource = await open(new DataSource({ ...dataSourceOptions(databaseUrl), entities: [AuditEntry] }));
  try {
    return await work({ settings, databaseUrl, db: new Database(dataSource.manager) });
  } finally {
    await dataSource.destroy();
  }
}
