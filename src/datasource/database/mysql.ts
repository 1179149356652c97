import mysql, { type Connection, type RowDataPacket } from 'mysql2';
import { TimeZone } from '../../formats/values/time-zone.js';
import { readMysql } from './mysql-read.js';
import { writeMysql } from './mysql-write.js';
import type { DatabaseTarget, OpenSession } from './session.js';
import { tlsOptions } from './tls.js';
import { causeOf, CONNECT_SECONDS, type Watch } from './watch.js';

const UNKNOWN_TIME_ZONE = 1298;

export async function openMysql(target: DatabaseTarget, watch: Watch): Promise<OpenSession> {
  const connection = await connect(target);
  const zone = TimeZone.named(target.timeZone);
  const calls = connection.promise();
  // Unless it is strict, the server cuts a value to fit its column. A reader may wait long for Millrace's own database.
  const started = calls.query(
    `set time_zone = ?, sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES'), net_write_timeout = 3600`,
    [zone.isUtc ? '+00:00' : target.timeZone],
  );
  await watch
    .wait(started, (error: NodeJS.ErrnoException) =>
      error.errno === UNKNOWN_TIME_ZONE
        ? `The server does not know the time zone ${target.timeZone}. Load its time zone tables, or choose UTC.`
        : causeOf(error),
    )
    .catch((error: unknown) => {
      connection.destroy();
      throw error;
    });
  return {
    version: async (): Promise<string> => {
      const [[row]] = await watch.wait(calls.query<RowDataPacket[]>('select version() as version'));
      const version = String(row?.version);
      return `${version.includes('MariaDB') ? 'MariaDB' : 'MySQL'} ${version.split('-')[0]}`;
    },
    read: (statement, consume, options = {}) => readMysql(connection, watch, zone, statement, consume, options),
    write: (writing) => writeMysql(connection, watch, zone, writing),
    close: () => calls.end(),
    abandon: async (): Promise<void> => {
      connection.destroy();
      const other = await connect(target);
      await other
        .promise()
        .query({ sql: `kill ${connection.threadId}`, timeout: CONNECT_SECONDS * 1000 })
        .finally(() => other.destroy());
    },
  };
}

async function connect(target: DatabaseTarget): Promise<Connection> {
  const { host, port, database, userName, password } = target;
  const tls = tlsOptions(target);
  const connection = mysql.createConnection({
    host,
    port,
    database,
    user: userName,
    password: password?.reveal(),
    ssl: tls && { ...tls, verifyIdentity: tls.rejectUnauthorized },
    connectTimeout: Math.min(CONNECT_SECONDS, target.timeoutSeconds) * 1000,
    // With no `infileStreamFactory` here, a server that asks for one of this machine's files is given nothing.
    maxPreparedStatements: 500,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
  });
  // Given an IP address, the driver has Node check the certificate against this, which would be "localhost".
  Object.assign(Reflect.get(connection, 'stream') as object, { _host: host });
  // A lost connection also fails the statement in hand, or the next.
  connection.on('error', () => undefined);
  await connection.promise().connect();
  return connection;
}
