import { z } from 'zod';
import { ActionsService } from '../../action/actions.service.js';
import { conditionsMatching } from '../../action/matching.js';
import { withPostedFiles } from '../../action/posted-files.js';
import { actionNamed, type ActionDefinition } from '../../action/resolve.js';
import type { ActionResult } from '../../action/result.js';
import { readSeen } from '../../changes/posted-save.js';
import type { Arrival } from '../../files/uploading.service.js';
import { mostUploadBytes } from '../../import/uploads.service.js';
import { atField } from '../../platform/field-error.js';
import { textParameter } from '../../platform/web/parameters.js';
import { chosenByName } from '../../records/named-choices.js';
import { namedChoices, ON_SCREEN } from '../choices.js';
import { ApiError } from '../errors.js';
import { checked } from '../input.js';
import { parseJson, readText } from '../json.js';
import { keyOf } from '../once.js';
import { JSON_TYPE } from '../openapi.js';
import { operation, type Call, type Operation } from '../operation.js';
import { flag, MATCH, pairsOf, SAVED, savedReply, VALUES, VERSION } from '../schemas.js';
import { waitFor } from '../waiting.js';
import { WAITING } from './activities.js';
import { UPLOADED, uploadedReply } from './files.js';

const REQUEST = z.strictObject({
  versions: z.array(VERSION).min(1).optional().describe('The records to act on, by the versions that were read.'),
  match: MATCH.optional(),
  all: flag('Acts on all the records that the view and the filter leave.'),
  ...ON_SCREEN,
  inputs: VALUES.optional().describe('The answers to its Input Form. One that is left out takes its Default.'),
});

type Asked = z.output<typeof REQUEST>;

const RESULT: Pick<Operation, 'reply' | 'statuses'> = {
  reply: z
    .object({
      key: z.string().describe('Its Idempotency-Key, or one that Millrace made.'),
      status: z.enum(['running', 'complete']),
      message: z.string().describe('Its Result Message.'),
      saved: z.array(SAVED),
      files: z.array(UPLOADED),
      activities: z.array(z.int()).describe('The run and the task plan that it started.'),
      notes: z.array(z.object({ level: z.string(), message: z.string() })),
    })
    .meta({ id: 'ActionResult' }),
  statuses: [
    [200, 'It is complete.'],
    [202, 'Its changes are saved, and what it started is still running.'],
  ],
};

export const ACTIONS = [
  operation({
    id: 'runAction',
    method: 'POST',
    path: '/tables/:table/actions/:action',
    needs: 'edit',
    summary: 'Run an action',
    description: 'Unless it acts on no records, say which with one of "versions", "match" and "all".',
    query: WAITING,
    receives: {
      [JSON_TYPE]: REQUEST,
      'multipart/form-data': z.object({
        request: z.string().optional().describe('The JSON, as text.'),
        files: z.array(z.file()),
      }),
    },
    ...RESULT,
    repeatable: true,
    async perform(call) {
      const [{ model }, { request, response }] = [await call.table(), call];
      if (!request.is('multipart/form-data')) return run(call, await readText(request, response), []);
      return withPostedFiles(request, response, mostUploadBytes(model), (files) => {
        const { request: _json, ...others } = request.body as Record<string, unknown>;
        checked(z.strictObject({}), others);
        return run(call, textParameter(request.body as Record<string, unknown>, 'request') ?? '', files);
      });
    },
  }),
  operation({
    id: 'getActionResult',
    method: 'GET',
    path: '/tables/:table/actions/:action/results/:key',
    needs: 'edit',
    summary: 'See the result of an action that you ran, or wait for it',
    query: WAITING,
    ...RESULT,
    async perform(call) {
      const { id } = actionNamed((await call.table()).table, call.part('action'));
      return resultReply(call, id, call.part('key'));
    },
  }),
];

async function run(call: Call<{ wait: number }>, json: string, files: readonly Arrival[]): Promise<object> {
  const asked = checked(REQUEST, parseJson(json.trim() || '{}'));
  const { model, table } = await call.table();
  const action = actionNamed(table, call.part('action'));
  requireChosen(action, asked);
  const { versions, match, inputs, view, filter, prompts, range } = asked;
  const { screen, choices } = chosenByName(model, table, namedChoices({ view, filter, prompts, range }));
  const { key } = await call.services.get(ActionsService).run(call.context, {
    actionId: action.id,
    viewId: screen.viewId ?? undefined,
    choices: { ...choices, conditions: atField('match', () => conditionsMatching(table, pairsOf(match))) },
    all: !versions,
    seen: versions?.map(readSeen),
    inputs: Object.fromEntries(pairsOf(inputs)),
    files,
    key: keyOf(call),
  });
  return resultReply(call, action.id, key);
}

function requireChosen({ name, actsOn }: ActionDefinition, { versions, match, all }: Asked): void {
  const ways = [versions, match, all].filter(Boolean).length;
  if (actsOn === 'nothing' && ways > 0) throw new ApiError('refused', `${name} acts on no records.`);
  if (actsOn !== 'nothing' && ways !== 1)
    throw new ApiError('refused', 'Say which records, with one of "versions", "match" and "all".');
  if (actsOn === 'filtered' && versions)
    throw ApiError.at('refused', 'versions', `${name} acts on the filtered records. Give "match" or "all".`);
}

async function resultReply(call: Call<{ wait: number }>, actionId: number, key: string): Promise<object> {
  const look = (): Promise<ActionResult> => call.services.get(ActionsService).result(call.context, { actionId, key });
  const { status, message, saved, files, activities, notes } = await waitFor(
    call,
    look,
    (now) => now.status !== 'running',
  );
  const failed = status === 'failed' && activities.find((each) => each.status !== 'complete');
  if (failed) {
    const told = `The action's changes are saved, but the run of ${failed.title} did not finish.`;
    throw new ApiError('failed', told, [{ field: null, message }], failed.id);
  }
  const { model } = await call.table();
  call.response.status(status === 'running' ? 202 : 200);
  return {
    ...{ key, status, message, saved: saved.map((each) => savedReply(model, each)) },
    ...{ files: files.map(uploadedReply), activities: activities.map(({ id }) => id) },
    notes: notes.map((note) => ({ level: note.level, message: note.message })),
  };
}
