import { execFile } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DatabaseServer } from './database-server.js';
import { PROGRAM, Service } from './service.js';

const EMAIL = 'soak@example.com';

/** Two portals and two workers on one PostgreSQL, all in a throwaway folder. */
export class Site {
  readonly database: DatabaseServer;
  readonly log: string;
  readonly portals: readonly Service[];
  readonly workers: readonly Service[];
  token = '';

  private constructor(readonly folder: string) {
    this.database = new DatabaseServer(join(folder, 'server'));
    this.log = join(folder, 'log');
    this.portals = [1, 2].map((number) => new Service(`portal ${number}`, 'serve', this.log));
    this.workers = [1, 2].map((number) => new Service(`worker ${number}`, 'worker', this.log));
  }

  static async create(): Promise<Site> {
    return new Site(await mkdtemp(join(tmpdir(), 'millrace-soak-')));
  }

  get services(): Service[] {
    return [...this.portals, ...this.workers];
  }

  async start(): Promise<void> {
    await this.database.start();
    const env = {
      PATH: process.env.PATH,
      DATABASE_URL: this.database.url,
      MILLRACE_DATA_DIR: join(this.folder, 'data'),
      HOST: '127.0.0.1',
      PORT: '0',
    };
    const command = async (...args: string[]): Promise<string> =>
      (await promisify(execFile)(process.execPath, [PROGRAM, ...args], { env })).stdout.trim();
    const makeToken = async (): Promise<void> => {
      await command('user', 'add', EMAIL, '--first-name', 'Soak', '--role', 'Designer', '--no-password');
      this.token = await command('user', 'token', EMAIL, '--name', 'Soak');
    };
    // So that the system task purges what is rolled back, while the rest goes on.
    await Promise.all([makeToken(), command('config', 'deleteTempTablesAfterDays', '0')]);
    for (const service of this.services) service.start(env);
    await this.ready();
  }

  async ready(): Promise<void> {
    await Promise.all(this.services.map((service) => service.ready()));
  }

  async stop(): Promise<void> {
    await Promise.all(this.services.map((service) => service.stop()));
    await this.database.stop();
  }
}
