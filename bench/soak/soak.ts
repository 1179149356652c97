import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../../src/platform/sql.js';
import { doubledKeys, lostWrites, partialRecordsets } from './check-records.js';
import {
  misfiredSchedules,
  slowRecoveries,
  straySegments,
  stuckWork,
  unevenWork,
  unexplainedFaults,
  unfinishedWork,
} from './check-work.js';
import { Client } from './client.js';
import { publishTable, runTable } from './designing.js';
import { editEntry, raceForKey } from './editing.js';
import { faultsInOrder } from './faults.js';
import { importPayments, importStatement } from './importing.js';
import { Journal } from './journal.js';
import { HURRIED, MINUTELY, MODEL } from './model.js';
import { StuckError, until } from './patience.js';
import { Random } from './random.js';
import { readTotals } from './reading.js';
import type { Site } from './site.js';
import type { Turn } from './user.js';

export interface Options {
  /** It settles what each user does and the order of the faults, but not how they fall together. */
  readonly seed: number;
  readonly faults: number;
  /** The records in a large file. */
  readonly rows: number;
  /** The mean time between faults, in milliseconds. Users' pauses follow from it. */
  readonly pause: number;
}

/** Each gives what it finds wrong. */
export const CHECKS = {
  'Every acknowledged write is there': lostWrites,
  'No partial recordset was seen': partialRecordsets,
  'No key is doubled': doubledKeys,
  'Each scheduled time fired once': misfiredSchedules,
  'Nothing is stuck': stuckWork,
  'No stray segment is left': straySegments,
  'Work was spread over the workers': unevenWork,
  'Interrupted work was taken up or failed within a minute': slowRecoveries,
  'No process crashed or met an unexplained fault': unexplainedFaults,
} satisfies Record<string, (soak: Soak) => string[] | Promise<string[]>>;

/** With each one's mean pause, as a share of the time between faults. */
const USERS: Record<string, readonly [Turn, number]> = {
  editor: [editEntry, 0.2],
  clerk: [editEntry, 0.2],
  rival: [raceForKey, 0.5],
  payer: [importPayments, 0.2],
  banker: [importStatement, 0.4],
  analyst: [runTable, 0.3],
  auditor: [runTable, 0.3],
  designer: [publishTable, 1],
  reader: [readTotals, 0.05],
};

export class Soak {
  readonly client: Client;
  readonly journal = new Journal();
  private readonly ending = new AbortController();

  constructor(
    readonly site: Site,
    private readonly options: Options,
  ) {
    this.client = new Client(site);
  }

  /** Leaves the site running and at rest, for the checks. */
  async run(onFault: (number: number) => void = () => undefined): Promise<void> {
    await this.site.start();
    await this.client.send('POST', '/model', MODEL);
    const strands = [...Object.entries(USERS).map(([name, user]) => this.use(name, ...user)), this.inflict(onFault)];
    const outcomes = await Promise.allSettled(
      strands.map((strand) => this.unlessStuck(strand).finally(() => this.ending.abort())),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    await this.unlessStuck(this.settle());
  }

  private async use(user: string, turn: Turn, share: number): Promise<void> {
    const { client, journal, ending } = this;
    const { seed, rows, pause } = this.options;
    for (let number = 1; !ending.signal.aborted; number++) {
      const name = `${user}-${number}`;
      const random = new Random(seed, name);
      await turn({ client, journal, random, name, rows });
      await sleep(random.between(0, Math.round(2 * share * pause)));
    }
  }

  private async inflict(onFault: (number: number) => void): Promise<void> {
    const { site, journal, options, ending } = this;
    const random = new Random(options.seed, 'faults');
    for (const [kind, inflict] of faultsInOrder(random, options.faults)) {
      await this.hurryPlan();
      await sleep(random.between(0, 2 * options.pause));
      if (ending.signal.aborted) return;
      appendFileSync(site.log, `soak: ${new Date().toISOString()} ${kind}\n`);
      journal.faults.push({ kind, time: await inflict(site, random) });
      journal.count(kind);
      onFault(journal.faults.length);
    }
    // The load goes on until each has shown that it works again.
    await site.ready();
    for (const [service, done] of site.services.map((each) => [each, each.activities] as const))
      await until(`${service.name} to work again`, () => service.activities > done || ending.signal.aborted);
  }

  /** Between faults, so that the count is certain. */
  private async hurryPlan(): Promise<void> {
    const hurried = await this.site.database.rows(sql`
      update millrace.task_plan_state set due_at = now()
      where due_at > now() and id = (select id from millrace.task_plan where name = ${HURRIED}) returning id`);
    this.journal.dueTimes += hurried.length;
  }

  private async settle(): Promise<void> {
    const { client, site } = this;
    const plan = await client.send<object>('GET', `/model/taskPlans/${MINUTELY}`);
    await client.send('PUT', `/model/taskPlans/${MINUTELY}`, { ...plan, enabled: false });
    await client.work('/tables/Delivered/runs', {});
    await until('the work to end', async () => (await unfinishedWork(site)).length === 0);
  }

  private unlessStuck(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      if (!(error instanceof StuckError)) throw error;
      this.journal.seen.stuck.push(error.message);
    });
  }
}
