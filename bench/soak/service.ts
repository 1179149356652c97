import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { until } from './patience.js';

export const PROGRAM = fileURLToPath(new URL('../../bundle/millrace.js', import.meta.url));

interface LogLine {
  readonly level: string;
  readonly msg: string;
  readonly err?: { readonly message: string };
}

/** A portal or a worker, which is started again whenever it ends, as by a supervisor. */
export class Service {
  /** A portal's, while it listens. */
  address: string | undefined;
  isReady = false;
  /** The activities that it has seen to their end. */
  activities = 0;
  /** What it logged as a fault, and the times that it ended unasked. */
  readonly faults: string[] = [];
  private child: ChildProcess | undefined;
  private isWanted = true;
  private supervising: Promise<void> | undefined;

  constructor(
    readonly name: string,
    readonly command: 'serve' | 'worker',
    private readonly log: string,
  ) {}

  start(env: NodeJS.ProcessEnv): void {
    this.supervising = this.supervise(env);
  }

  async ready(): Promise<void> {
    await until(`${this.name} to start`, () => this.isReady);
  }

  /** Gives the time by which it had ended. */
  async end(signal: NodeJS.Signals): Promise<Date> {
    const { child } = this;
    child?.kill(signal);
    await until(`${this.name} to end on ${signal}`, () => this.child !== child || !child);
    return new Date();
  }

  async stop(): Promise<void> {
    this.isWanted = false;
    this.child?.kill('SIGKILL');
    await this.supervising;
  }

  private async supervise(env: NodeJS.ProcessEnv): Promise<void> {
    while (this.isWanted) {
      const child = spawn(process.execPath, [PROGRAM, this.command], { env, stdio: ['ignore', 'pipe', 'pipe'] });
      this.child = child;
      for (const stream of [child.stdout, child.stderr]) createInterface(stream).on('line', (line) => this.read(line));
      const [status] = (await once(child, 'close')) as [number | null];
      // One that starts while the database is away exits.
      const hadStarted = this.isReady;
      if (hadStarted && !child.killed) this.faults.push(`It ended by itself, with status ${status}.`);
      [this.child, this.address, this.isReady] = [undefined, undefined, false];
      if (!hadStarted) await sleep(250);
    }
  }

  private read(line: string): void {
    appendFileSync(this.log, `${this.name}: ${line}\n`);
    this.address ??= /^Millrace is at (\S+)/.exec(line)?.[1];
    if (!line.startsWith('{"level"') || !line.endsWith('}')) return;
    const { level, msg, err } = JSON.parse(line) as LogLine;
    if (msg === 'Taking jobs') this.isReady = true;
    if (msg === 'An activity ended') this.activities += 1;
    if (level === 'error' && msg !== 'The database is away') this.faults.push(`${msg}: ${err?.message}`);
  }
}
