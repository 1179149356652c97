import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { DataSource } from 'typeorm';
import type { TestProject } from 'vitest/node';
import { DatabaseModule } from '../../src/platform/database/database.module.js';
import { APPLICATION, SUPERUSER } from '../../src/platform/postgres/cluster.js';
import { resolveDatabaseUrl, stopPrivateDatabase } from '../../src/platform/postgres/database-url.js';
import { identifier, sql } from '../../src/platform/sql.js';
import { execute, uniqueName, withDatabase } from './database-server.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgres: { serverUrl: string; template: string; sessionOptions: string };
  }
}

export default async function setUp(project: TestProject) {
  // Left waiting for nothing, Node would exit as if the tests had passed.
  process.exitCode = 1;
  const server = process.env.DATABASE_URL ? { url: process.env.DATABASE_URL, stop() {} } : await throwawayServer();
  const template = uniqueName('millrace_test');
  const tearDown = async () => {
    const left = await execute(
      server.url,
      sql`select datname from pg_database where starts_with(datname, ${template})`,
    );
    await execute(server.url, ...left.map(({ datname }) => sql`drop database ${identifier(datname)} with (force)`));
    await server.stop();
  };
  try {
    await execute(server.url, sql`create database ${identifier(template)} template template0 encoding 'UTF8'`);
    const sessionOptions = await migrate(withDatabase(server.url, template));
    project.provide('postgres', { serverUrl: server.url, template, sessionOptions });
  } catch (error) {
    await tearDown();
    throw error;
  }
  process.exitCode = undefined;
  return tearDown;
}

async function throwawayServer() {
  const dataDir = mkdtempSync(join(tmpdir(), 'millrace-test-'));
  // If the run is interrupted, PostgreSQL stops by itself on finding its folder gone.
  process.once('exit', () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 }));
  const url = await resolveDatabaseUrl({ databaseUrl: undefined, dataDir });
  const asSuperuser = url.replace(`//${APPLICATION}@`, `//${SUPERUSER}@`);
  await execute(
    asSuperuser,
    sql`alter system set fsync = off`,
    sql`select pg_reload_conf()`,
    // Dropping a database by force also ends the server's own vacuum workers in it.
    sql`grant pg_signal_backend to ${identifier(APPLICATION)}`,
  );
  return { url, stop: () => stopPrivateDatabase({ dataDir }, { force: true }) };
}

/** Opens the database as the program does, which migrates it, and gives the options of its sessions. */
async function migrate(url: string): Promise<string> {
  const app = await NestFactory.createApplicationContext(DatabaseModule.forRoot(url), {
    logger: false,
    abortOnError: false,
  });
  const { options } = app.get(DataSource).options.extra;
  await app.close();
  return options;
}
