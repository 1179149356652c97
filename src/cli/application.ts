import 'reflect-metadata';
import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { CoreModule } from '../core.module.js';
import { tableNamed, type TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { CLI_ACTOR, type Context } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { resolveDatabaseUrl } from '../platform/postgres/database-url.js';
import { readSettings } from '../platform/settings.js';

export interface Application {
  readonly services: INestApplicationContext;
  readonly context: Context;
  readonly databaseUrl: string;
  readonly table: (name: string) => Promise<TableDefinition>;
}

/** Starts the services with no web server, and acts as the built-in administrator. */
export async function withApplication(work: (application: Application) => Promise<void>): Promise<void> {
  const settings = readSettings();
  const databaseUrl = await resolveDatabaseUrl(settings);
  const services = await NestFactory.createApplicationContext(CoreModule.forRoot(settings, databaseUrl), {
    logger: false,
    abortOnError: false,
  });
  const context: Context = { actor: CLI_ACTOR, db: services.get(Database) };
  const table = async (name: string): Promise<TableDefinition> =>
    tableNamed(await services.get(ModelService).current(context), name);
  try {
    await work({ services, context, databaseUrl, table });
  } finally {
    await services.close();
  }
}
