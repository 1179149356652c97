import { z } from 'zod';
import { addressOf, STEP_KEY } from '../../engine/trace/step.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { traceAsJson } from '../../trace/as-json.js';
import { unfold } from '../../trace/nodes.js';
import { TraceService } from '../../trace/trace.service.js';
import { JsonText, operation } from '../operation.js';
import { LIMIT, text, TIME, VALUES } from '../schemas.js';

const MOST_DEPTH = 20;

const STAMP = z.object({ by: z.string(), time: TIME });
const NESTED = z.looseObject({ table: z.string() });

const TRACE = z
  .object({
    table: z.string(),
    pipe: z.string().optional().describe('On an input: the pipe that gave it.'),
    record: VALUES.nullable().describe("Null for a collector's, which is not kept."),
    id: z.string().optional().describe('Give it, with the table, to trace this record in turn.'),
    recordset: z.int().optional(),
    ...{ file: z.string().optional(), line: z.int().optional(), path: z.string().optional() },
    attribute: z.string().optional(),
    value: z.union([z.string(), z.number(), z.boolean(), z.null()]).optional(),
    expression: z.string().optional().describe('As it then was.'),
    values: z
      .array(z.object({ name: z.string(), value: z.string().nullable(), count: z.int().optional() }))
      .optional()
      .describe('What the expression names. Of a list, the first few values and their count.'),
    change: STAMP.extend({
      action: z.enum(['insert', 'update', 'delete', 'kept']),
      note: z.string().nullable(),
    }).optional(),
    changed: z.array(z.string()).optional().describe('The attributes that differ from "before".'),
    overwritten: STAMP.optional(),
    pipes: z
      .array(
        z.object({ pipe: z.string(), table: z.string(), total: z.int().nullable(), offset: z.int(), listed: z.int() }),
      )
      .optional()
      .describe('How many records each pipe gave. The total is null where that cannot be said.'),
    notes: z.array(z.string()).optional().describe('What cannot be said exactly, and why.'),
    unopened: z.literal(true).optional().describe('It lies beyond the depth, so its own inputs are not given.'),
    inputs: z.array(NESTED).describe('Each is a Trace.'),
    before: NESTED.optional().describe('The Trace of the version that a change replaced.'),
  })
  .meta({ id: 'Trace' });

export const TRACES = [
  operation({
    id: 'traceRecord',
    method: 'GET',
    path: '/tables/:table/trace/:version',
    needs: 'view',
    summary: 'Say where a record came from',
    description: 'The address ends in a record\'s "version", or in the "id" that an earlier trace gave.',
    query: z.strictObject({
      attribute: text('Gives its expression and the values that went in, and only the look-ups that it depends on.'),
      depth: z.int().min(1).max(MOST_DEPTH).default(1).describe('How many steps to take.'),
      limit: LIMIT,
      pipe: text('The pipe whose records "offset" pages.'),
      offset: z.int().min(0).max(2_000_000_000).optional().describe("How many of that pipe's records to skip."),
    }),
    reply: TRACE,
    async perform({ context, services, query, part, table }) {
      const { attribute, depth, limit, pipe, offset } = query;
      const { id } = (await table()).table;
      const key = part('version').replace(/\.\d+$/, '');
      if (!STEP_KEY.test(key)) throw new NotFoundError('There is no such record.');
      if (offset !== undefined && pipe === undefined) throw new UserError('"offset" needs "pipe".');
      const page = pipe === undefined ? undefined : { pipe, offset: offset ?? 0 };
      const { model, tree } = await services
        .get(TraceService)
        .tree(context, addressOf(id, key), { attribute, depth, limit, page });
      return new JsonText(traceAsJson(unfold(tree, depth), model.system.timeZone));
    },
  }),
];
