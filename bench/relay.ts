import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import pg from 'pg';

export interface Relay {
  /** The fields of a datasource that reaches the database. */
  readonly login: { host: string; port: number; database: string; userName: string };
  readonly password: string | undefined;
  close(): void;
}

/** A port on loopback that leads to a database. A private one listens only on a socket, which no datasource can name. */
export async function relayTo(databaseUrl: string): Promise<Relay> {
  const { host, port, user = '', database = '', password } = new pg.Client(databaseUrl);
  const relay = createServer({ noDelay: true }, (socket) => {
    const server = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect({ port, host, noDelay: true });
    for (const [from, to] of [
      [socket, server],
      [server, socket],
    ] as const)
      from
        .on('error', () => undefined)
        .on('close', () => to.end())
        .pipe(to);
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const login = { host: '127.0.0.1', port: (relay.address() as AddressInfo).port, database, userName: user };
  return { login, password, close: () => void relay.close() };
}
