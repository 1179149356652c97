import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Database } from '../platform/database/database.js';
import { sql, type Sql } from '../platform/sql.js';
import { isReachable } from './database-watch.js';
import type { Requests } from './requests.js';

interface Figure {
  readonly name: string;
  readonly help: string;
  readonly labelNames?: readonly string[];
  /** Gives `value`, and a column for each label. */
  readonly query: Sql;
}

/** These come from the database, so one portal reports the work of every worker. They name nothing of the model. */
const FIGURES: readonly Figure[] = [
  {
    name: 'millrace_activities',
    help: 'Activities that are queued or running, or that ended in the last hour.',
    labelNames: ['kind', 'status'],
    query: sql`select kind, status, count(*) as value from millrace.activity
      where finished_at is null or finished_at > now() - interval '1 hour' group by kind, status`,
  },
  {
    name: 'millrace_queue_wait_seconds',
    help: 'How long the oldest queued activity has waited.',
    query: sql`select coalesce(extract(epoch from now() - min(asked_at)), 0) as value from millrace.activity
      where finished_at is null and status = 'queued'`,
  },
  {
    name: 'millrace_exports_outstanding',
    help: 'Exports that are due, held or failed.',
    labelNames: ['status'],
    query: sql`select status, count(*) as value from millrace.export where status in ('due', 'held', 'failed') group by status`,
  },
  {
    name: 'millrace_task_plans_suspended',
    help: 'Task plans that are suspended.',
    query: sql`select count(suspended_at) as value from millrace.task_plan_state`,
  },
  {
    name: 'millrace_database_bytes',
    help: 'The size of the database.',
    query: sql`select pg_database_size(current_database()) as value`,
  },
];

export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  private readonly own = new Registry();

  constructor(
    private readonly db: Database,
    requests: Requests,
  ) {
    collectDefaultMetrics({ register: this.own });
    const durations = new Histogram({
      name: 'millrace_request_seconds',
      help: 'How long this process took to answer requests.',
      labelNames: ['method', 'route', 'status'],
      buckets: [0.005, 0.015, 0.05, 0.15, 0.5, 1.5, 5, 15],
      registers: [this.own],
    });
    requests.on('answered', ({ milliseconds, ...labels }) => durations.observe(labels, milliseconds / 1000));
  }

  async text(): Promise<string> {
    const present = new Registry();
    const registers = [present];
    const isUp = await isReachable(this.db);
    new Gauge({ name: 'millrace_database_up', help: 'Whether the database answers.', registers }).set(Number(isUp));
    for (const { query, ...figure } of isUp ? FIGURES : []) {
      const gauge = new Gauge({ ...figure, registers });
      for (const { value, ...labels } of await this.db.rows<Record<string, string>>(query))
        gauge.set(labels, Number(value));
    }
    return Registry.merge([present, this.own]).metrics();
  }
}
