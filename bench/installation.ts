import { execFile, spawn, type PromiseWithChild } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import pg from 'pg';
import { APPLICATION, SUPERUSER } from '../src/platform/postgres/cluster.js';
import { resolveDatabaseUrl, stopPrivateDatabase } from '../src/platform/postgres/database-url.js';
import { findPrograms } from '../src/platform/postgres/programs.js';
import { Portal } from './portal.js';

const PROGRAM = fileURLToPath(new URL('../bundle/millrace.js', import.meta.url));
const NOTE_MEMORY = new URL('note-memory.js', import.meta.url).href;
export const ACCOUNT = { email: 'bench@example.com', password: 'only for the benchmark' };

const run = promisify(execFile);

interface Server {
  readonly pid: number | undefined;
  /** Milliseconds from its start until it listened. */
  readonly readyAfter: number;
}

/** A throwaway Millrace on its own private database. The baselines run in the same database. */
export class Installation {
  isServing = false;
  /** Of all the commands so far. */
  mostMegabytes = 0;

  private constructor(
    readonly folder: string,
    private readonly url: string,
    readonly pool: pg.Pool,
    private readonly psqlPath: string,
  ) {}

  static async create(): Promise<Installation> {
    const folder = await mkdtemp(join(tmpdir(), 'millrace-bench-'));
    const url = await resolveDatabaseUrl({ databaseUrl: undefined, dataDir: join(folder, 'data') });
    const [programs] = await findPrograms(undefined);
    return new Installation(folder, url, new pg.Pool({ connectionString: url }), join(programs?.folder ?? '', 'psql'));
  }

  async remove(): Promise<void> {
    await this.pool.end();
    await stopPrivateDatabase({ dataDir: join(this.folder, 'data') }, { force: true });
    await rm(this.folder, { recursive: true, force: true });
  }

  async command(...args: string[]): Promise<string> {
    const { stdout } = await this.start(args);
    this.mostMegabytes = Math.max(this.mostMegabytes, await this.peakMegabytes());
    return stdout;
  }

  /** Of the last command to end. */
  async peakMegabytes(): Promise<number> {
    return Number(await readFile(join(this.folder, 'peak'), 'utf8')) / 1024;
  }

  async apply(tables: readonly object[]): Promise<void> {
    await writeFile(join(this.folder, 'model.json'), JSON.stringify({ millrace: 1, tables }));
    await this.command('apply', 'model.json');
  }

  async psql(...statements: string[]): Promise<void> {
    const options = ['-Xq', '-v', 'ON_ERROR_STOP=1', ...statements.flatMap((statement) => ['-c', statement]), this.url];
    await run(this.psqlPath, options, { cwd: this.folder, env: { ...process.env, PGOPTIONS: '-c jit=off' } });
  }

  async checkpoint(): Promise<void> {
    const superuser = new pg.Client(this.url.replace(`${APPLICATION}@`, `${SUPERUSER}@`));
    await superuser.connect();
    await superuser.query('checkpoint').finally(() => superuser.end());
  }

  async value(statement: string): Promise<string> {
    return String((await this.pool.query<unknown[]>({ text: statement, rowMode: 'array' })).rows[0]?.[0]);
  }

  async tableId(name: string): Promise<number> {
    return Number(await this.value(`select id from millrace."table" where name = ${pg.escapeLiteral(name)}`));
  }

  /** Runs `work` against a started portal, signed in as an administrator. */
  async withPortal(work: (portal: Portal, server: Server) => Promise<void>): Promise<void> {
    if ((await this.value('select count(*) from millrace.user_account')) === '0') {
      const adding = this.start(['user', 'add', ACCOUNT.email, '--first-name', 'Bench', '--role', 'Administrator']);
      adding.child.stdin?.end(ACCOUNT.password);
      await adding;
    }
    const started = performance.now();
    const server = spawn(process.execPath, ['--import', NOTE_MEMORY, PROGRAM, 'serve'], {
      cwd: this.folder,
      env: this.env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    try {
      const [line] = (await once(createInterface(server.stdout), 'line')) as [string];
      this.isServing = true;
      const state = { pid: server.pid, readyAfter: performance.now() - started };
      await work(await Portal.signIn(line.slice(line.indexOf('http')), ACCOUNT), state);
    } finally {
      this.isServing = false;
      server.kill();
      await once(server, 'close');
    }
  }

  private get env(): NodeJS.ProcessEnv {
    return {
      ...process.env,
      DATABASE_URL: '',
      MILLRACE_DATA_DIR: join(this.folder, 'data'),
      HOST: '127.0.0.1',
      PORT: '0',
      MILLRACE_LOG_LEVEL: 'warn',
    };
  }

  private start(args: readonly string[]): PromiseWithChild<{ stdout: string }> {
    return run(process.execPath, ['--import', NOTE_MEMORY, PROGRAM, ...args], {
      cwd: this.folder,
      env: this.env,
      maxBuffer: 2 ** 28,
    });
  }
}
