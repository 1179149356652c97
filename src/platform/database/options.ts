import { fileURLToPath } from 'node:url';
import pg from 'pg';
import type { DataSourceOptions } from 'typeorm';
import { OWN_SCHEMA } from './schemas.js';

const MIGRATIONS = fileURLToPath(new URL('../../../migrations/*.js', import.meta.url));

/** How values are written as text must not depend on the server's own settings. */
const TEXT_OPTIONS = '-c TimeZone=UTC -c DateStyle=ISO,YMD -c extra_float_digits=1 -c jit=off';

/** A machine that has lost power closes no connection. So the server frees its locks after 25 seconds, not two hours. */
const KEEPALIVE_OPTIONS = '-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3';

/** A worker's four jobs hold at most nine connections each. Idle ones are closed. */
const POOL_SIZE = 48;

export function dataSourceOptions(url: string): DataSourceOptions {
  return {
    type: 'postgres',
    driver: pg,
    url,
    schema: OWN_SCHEMA,
    migrations: [MIGRATIONS],
    installExtensions: false,
    poolSize: POOL_SIZE,
    extra: { options: `${TEXT_OPTIONS} ${KEEPALIVE_OPTIONS}`, keepAlive: true, keepAliveInitialDelayMillis: 10_000 },
  };
}
