import { fileURLToPath } from 'node:url';
import pg from 'pg';
import type { DataSourceOptions } from 'typeorm';
import { PatientPool } from '../postgres/patient-pool.js';
import { OWN_SCHEMA } from './schemas.js';

const MIGRATIONS = fileURLToPath(new URL('../../../migrations/*.js', import.meta.url));

/** How values are written as text must not depend on the server's own settings. */
const TEXT_OPTIONS = '-c TimeZone=UTC -c DateStyle=ISO,YMD -c extra_float_digits=1 -c jit=off';

/** A machine that has lost power closes no connection. So the server frees its locks after 25 seconds, not two hours. */
const KEEPALIVE_OPTIONS = '-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3';

/**
 * Work waits for a connection while it holds others, so the pool must never be used up by those. A task plan's run holds
 * four, and each of its three tables in hand up to four more. A worker has four such jobs, and four others that
 * hold up to four each; the rest is for parts, chores and pages. Connections are opened on need, and idle ones are closed.
 */
const POOL_SIZE = 90;

export function dataSourceOptions(url: string): DataSourceOptions {
  return {
    type: 'postgres',
    driver: { ...pg, Pool: PatientPool },
    url,
    schema: OWN_SCHEMA,
    migrations: [MIGRATIONS],
    installExtensions: false,
    poolSize: POOL_SIZE,
    extra: { options: `${TEXT_OPTIONS} ${KEEPALIVE_OPTIONS}`, keepAlive: true, keepAliveInitialDelayMillis: 10_000 },
  };
}
