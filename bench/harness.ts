import { setTimeout as sleep } from 'node:timers/promises';
import type { Installation } from './installation.js';
import type { Portal } from './portal.js';
import { best, timed } from './timing.js';

/** What every suite is given. The input files are written, and loaded into both Millrace and plain tables. */
export class Harness {
  constructor(
    readonly millrace: Installation,
    readonly rows: number,
    readonly tries: number,
    /** What a command that does nearly nothing takes. */
    readonly startUp: number,
  ) {}

  /** Each try starts after a checkpoint, so that none pays for writing out another's pages. */
  measure(work: () => Promise<unknown>, before?: () => Promise<unknown>): Promise<number> {
    return best(this.tries, async () => {
      await before?.();
      await this.millrace.checkpoint();
      return timed(work);
    });
  }

  /** A command's time without its start-up. */
  async command(args: () => string[]): Promise<number> {
    return (await this.measure(() => this.millrace.command(...args()))) - this.startUp;
  }

  /** `create table as`, by hand. */
  plain(query: string): Promise<number> {
    const { pool } = this.millrace;
    return this.measure(
      () => pool.query(`create table baseline as ${query}`),
      async () => {
        await pool.query('drop table if exists baseline');
        await this.settle();
      },
    );
  }

  /** From the request until the worker has finished it. */
  job(ask: () => Promise<unknown>): Promise<number> {
    let before = '0';
    return this.measure(
      async () => {
        await ask();
        await this.until('select count(*) = 0 from millrace.activity where finished_at is null');
        const status = await this.millrace.value(
          `select status from millrace.activity where id > ${before} order by id desc limit 1`,
        );
        if (status !== 'complete') throw new Error(`The job's status is ${status}`);
      },
      async () => {
        await this.settle();
        before = await this.millrace.value('select coalesce(max(id), 0) from millrace.activity');
      },
    );
  }

  async run(portal: Portal, table: string): Promise<number> {
    const path = `/tables/${await this.millrace.tableId(table)}/run`;
    return this.job(() => portal.post(path));
  }

  /** Waits for the worker, if there is one, to index the large recordsets. */
  async settle(): Promise<void> {
    if (!this.millrace.isServing) return;
    await this.until('select count(*) = 0 from millrace.segment where recordset_id is not null and not indexed');
  }

  private async until(condition: string): Promise<void> {
    while ((await this.millrace.value(condition)) !== 'true') await sleep(5);
  }
}
