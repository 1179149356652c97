import { sql } from '../../src/platform/sql.js';
import type { Activity, Client } from './client.js';
import type { Journal } from './journal.js';
import { CLEAN_UP, HURRIED, MINUTELY } from './model.js';
import type { Site } from './site.js';

interface Evidence {
  readonly client: Client;
  readonly journal: Journal;
  readonly site: Site;
}

const MINUTE_MS = 60_000;

function activities(client: Client): Promise<Activity[]> {
  return client.list('/activities', 'activities');
}

export async function misfiredSchedules({ client, journal }: Evidence): Promise<string[]> {
  const plans = (await activities(client)).filter(({ kind }) => kind === 'taskPlan');
  const minutes = plans.filter(({ title }) => title === MINUTELY).map(({ askedAt }) => askedAt.slice(0, 16));
  const hurried = plans.filter(({ title }) => title === HURRIED).length;
  return [
    ...minutes.filter((minute, at) => minutes.indexOf(minute) < at).map((at) => `${MINUTELY} fired twice at ${at}.`),
    ...(hurried === journal.dueTimes ? [] : [`${HURRIED} was due ${journal.dueTimes} times, and fired ${hurried}.`]),
  ];
}

/** Runs the system task first. A segment that publishing has replaced rightly stays for a minute. */
export async function straySegments({ client, site: { database } }: Evidence): Promise<string[]> {
  const { status, askedAt } = await client.work(`/task-plans/${CLEAN_UP}/runs`);
  if (status !== 'complete') return [`The system task was ${status}.`];
  return database.lines(sql`
    with known as (
      select 's' || id as name, true as is_needed from millrace.segment
      union all select 's' || id, false from millrace.discarded_segment
        where drop_after between ${askedAt} and now() + interval '1 minute'
    ), stored as (select tablename as name from pg_tables where schemaname = 'millrace_data')
    select name || ' belongs to nothing.' from stored where name not in (select name from known)
    union all select name || ' is missing.' from known where is_needed and name not in (select name from stored)
    union all select 's' || s.id || ' outlived its recordset.'
      from millrace.segment s join millrace.recordset r on r.id = recordset_id where status <> 'complete'
    union all select 'The function ' || proname || ' was left.' from pg_proc
      where pronamespace = 'millrace_data'::regnamespace`);
}

/** Nothing, once Millrace has come to rest. */
export function unfinishedWork({ database }: Site): Promise<string[]> {
  return database.lines(sql`
    select format('Activity %s, a %s, is %s.', id, kind, status) from millrace.activity where finished_at is null
    union all select format('Job %s is left: %s', id, last_error) from millrace_jobs.jobs
    union all select format('Plan %s is open or overdue.', id) from millrace.task_plan_state
      where is_open or due_at <= now()
    union all select format('Segment %s has no index.', id) from millrace.segment
      where recordset_id is not null and not indexed
    union all select format('A session holds a lock or a transaction after: %s', left(query, 200)) from pg_stat_activity
      where state like 'idle%' and state_change < now() - interval '1 second'
        and pid in (select pid from pg_locks)`);
}

export async function stuckWork({ journal, site }: Evidence): Promise<string[]> {
  return [...journal.seen.stuck, ...(await unfinishedWork(site))];
}

/** Each portal has a worker too, so an even share is a quarter. */
export function unevenWork({ site: { services } }: Evidence): string[] {
  const all = services.reduce((sum, { activities }) => sum + activities, 0);
  return services
    .filter(({ activities }) => activities === 0 || activities > all * 0.75)
    .map(({ name, activities }) => `${name} did ${activities} of ${all} activities.`);
}

/** For each activity that a fault found unfinished, how long it then took to begin or, having begun, to end. */
export async function recoveries({ client, journal }: Evidence): Promise<{ what: string; milliseconds: number }[]> {
  const timeOf = (text: string | null): number => (text ? Date.parse(text) : Date.now());
  return (await activities(client)).flatMap(({ id, askedAt, startedAt, finishedAt }) =>
    journal.faults.flatMap(({ kind, time }) => {
      const moved = [startedAt ?? finishedAt, finishedAt].map(timeOf).find((each) => each > time.getTime());
      if (timeOf(askedAt) > time.getTime() || !moved) return [];
      return { what: `Activity ${id}, after one of the ${kind},`, milliseconds: moved - time.getTime() };
    }),
  );
}

export async function slowRecoveries(evidence: Evidence): Promise<string[]> {
  return (await recoveries(evidence))
    .filter(({ milliseconds }) => milliseconds > MINUTE_MS)
    .map(({ what, milliseconds }) => `${what} waited ${Math.round(milliseconds / 1000)} seconds.`);
}

/** Every fault here is one that Millrace should know for what it is. */
export async function unexplainedFaults({ site }: Evidence): Promise<string[]> {
  return [
    ...site.services.flatMap(({ name, faults }) => faults.map((fault) => `${name}: ${fault}`)),
    ...(await site.database.lines(sql`
      select format('Activity %s, a %s: %s', id, kind, failure ->> 'message') from millrace.activity
      where status = 'failed' and failure::text like '%Something went wrong%'`)),
  ];
}
