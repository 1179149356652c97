import { z } from 'zod';
import { ActivitiesService, type ListedActivity } from '../../console/activities.service.js';
import { KINDS } from '../../console/labels.js';
import { STATES } from '../../console/search.js';
import type { Activity } from '../../engine/activity/activity.entity.js';
import { cancelActivity } from '../../engine/activity/cancel.js';
import { ModelService } from '../../model/model.service.js';
import { ApiError, type Problem } from '../errors.js';
import { API_ROOT, operation, type Call, type Operation } from '../operation.js';
import { BEFORE, DAY, idIn, LIMIT, NEXT, pageOf, text, TIME } from '../schemas.js';
import { WAIT, waitFor } from '../waiting.js';

const keysOf = <Key extends string>(choices: Record<Key, unknown>): Key[] => Object.keys(choices) as Key[];

const HEADING = z.object({
  id: z.int().describe('Its recordsets have it as their "run".'),
  kind: z.enum(keysOf(KINDS)),
  title: z.string(),
  status: z.enum(['queued', 'running', 'complete', 'failed', 'cancelled']),
  progress: z.number().describe('From 0 to 1.'),
  by: z.string(),
  askedAt: TIME,
  startedAt: TIME.nullable(),
  finishedAt: TIME.nullable(),
  errors: z.int(),
  warnings: z.int(),
});

const ACTIVITY = HEADING.extend({
  failure: z
    .object({ message: z.string(), problems: z.array(z.object({ field: z.string().nullable(), message: z.string() })) })
    .nullable(),
  recordsets: z
    .array(z.object({ id: z.int(), table: z.string().nullable(), status: z.string(), records: z.int() }))
    .describe('The newest 100 that it wrote.'),
  parts: z.array(HEADING).describe("A task plan's work."),
}).meta({ id: 'Activity' });

const WHOSE = 'It is for a Designer, or the Editor whose import it is.';

export const WAITING = z.strictObject({ wait: WAIT });

/** What the operations that leave work to a worker have in common. */
export const QUEUED: Pick<Operation, 'reply' | 'statuses' | 'repeatable'> = {
  reply: ACTIVITY,
  repeatable: true,
  statuses: [
    [202, 'It is queued or running.'],
    [200, 'It is complete.'],
  ],
};

export const ACTIVITIES = [
  operation({
    id: 'listActivities',
    method: 'GET',
    path: '/activities',
    needs: 'design',
    summary: 'List runs, imports and other work, as the console does',
    query: z.strictObject({
      what: text('Part of the title.'),
      who: text("Part of a user's name."),
      kind: z.enum(keysOf(KINDS)).optional(),
      status: z.enum(keysOf(STATES)).optional(),
      from: DAY.optional().describe("The first day, in the system's time zone."),
      to: DAY.optional().describe('The last day.'),
      ...{ before: BEFORE, limit: LIMIT },
    }),
    reply: z.object({ activities: z.array(HEADING), next: NEXT }),
    async perform({ services, context, query: { before, limit, ...search } }) {
      const found = await services.get(ActivitiesService).list(context, { beforeId: before, limit: limit + 1 }, search);
      const { items, next } = pageOf(found, limit, ({ id }) => id);
      return { activities: items.map(headingOf), next };
    },
  }),
  operation({
    id: 'getActivity',
    method: 'GET',
    path: '/activities/:id',
    needs: 'view',
    summary: 'See how work stands, or wait for it',
    description: WHOSE,
    query: WAITING,
    reply: ACTIVITY,
    perform: async (call) => reportOf(call, await ending(call, idIn(call))),
  }),
  operation({
    id: 'getLog',
    method: 'GET',
    path: '/activities/:id/log',
    needs: 'view',
    summary: 'Read its whole log',
    description: `Each line has a time, a level and a message, parted by tabs. ${WHOSE}`,
    reply: ['text/plain'],
    async perform(call) {
      call.response.type('text').send(await call.services.get(ActivitiesService).logText(call.context, idIn(call)));
    },
  }),
  operation({
    id: 'cancelActivity',
    method: 'POST',
    path: '/activities/:id/cancel',
    needs: 'view',
    summary: 'Cancel it',
    description: WHOSE,
    query: WAITING,
    reply: ACTIVITY,
    async perform(call) {
      await cancelActivity(call.context, await call.services.get(ActivitiesService).find(call.context, idIn(call)));
      return reportOf(call, await ending(call, idIn(call)));
    },
  }),
];

/** Work that was waited for and failed is an error, so that a script cannot take it for done. */
export async function queuedReply(call: Call<{ wait: number }>, id: number): Promise<object> {
  const report = await reportOf(call, await ending(call, id));
  const { status, failure } = report;
  if (status === 'failed' || status === 'cancelled')
    throw new ApiError('failed', failure?.message ?? 'It was cancelled.', failure?.problems, id);
  call.response.status(status === 'complete' ? 200 : 202).location(`${API_ROOT}/activities/${id}`);
  return report;
}

function ending(call: Call<{ wait: number }>, id: number): Promise<Activity> {
  const look = (): Promise<Activity> => call.services.get(ActivitiesService).find(call.context, id);
  return waitFor(call, look, ({ finishedAt }) => finishedAt !== null);
}

interface Report extends Pick<Activity, 'status'> {
  readonly failure: { readonly message: string; readonly problems: Problem[] } | null;
  readonly recordsets: readonly object[];
  readonly parts: readonly object[];
}

async function reportOf({ services, context }: Call, { id }: Activity): Promise<Report> {
  const { activity, tally, recordsets, parts } = await services.get(ActivitiesService).report(context, id, 'error');
  const { tables } = await services.get(ModelService).current(context);
  const { failure, status } = activity;
  const { option = null, readings = [] } = failure?.question ?? {};
  const problems = [
    ...(failure?.details ?? []).map((message) => ({ field: null, message })),
    ...readings.map(({ value, label }) => ({ field: option, message: `Give "${value}" for this: ${label}` })),
  ];
  return {
    ...headingOf({ ...activity, ...tally }),
    status,
    failure: failure && { message: failure.message, problems },
    recordsets: recordsets.map((each) => ({
      ...{ id: each.id, table: tables.get(each.tableId)?.name ?? null, status: each.status, records: each.records },
    })),
    parts: parts.map(headingOf),
  };
}

function headingOf(activity: Omit<ListedActivity, 'isExport'>): object {
  const { id, kind, title, status, progress, actorName, askedAt, startedAt, finishedAt, errors, warnings } = activity;
  return { id, kind, title, status, progress, by: actorName, askedAt, startedAt, finishedAt, errors, warnings };
}
