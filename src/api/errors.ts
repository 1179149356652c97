import { randomBytes } from 'node:crypto';
import { Catch, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { RecordsChangedError } from '../action/choose.js';
import { InputsRefusedError } from '../action/inputs.js';
import { MarkedError } from '../engine/reading/read-screen.js';
import { MistakesError } from '../model-file/parse.js';
import { DataLossError } from '../model/data-loss.js';
import { InvalidDocumentError } from '../model/objects.service.js';
import { FieldError } from '../platform/field-error.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { refusalFor } from '../platform/web/refusal.js';

const STATUSES = {
  malformed: 400,
  unauthenticated: 401,
  forbidden: 403,
  notFound: 404,
  methodNotAllowed: 405,
  conflict: 409,
  dataLoss: 409,
  tooLarge: 413,
  refused: 422,
  failed: 422,
  tooMany: 429,
  fault: 500,
  unavailable: 503,
} as const;

type Code = keyof typeof STATUSES;

const CODES = Object.keys(STATUSES) as Code[];
const MOST_PROBLEMS = 100;

export interface Problem {
  readonly field: string | null;
  readonly message: string;
}

export const ERROR = z
  .object({
    error: z.object({
      code: z.enum(CODES),
      message: z.string(),
      problems: z
        .array(z.object({ field: z.string().nullable(), message: z.string() }))
        .describe(`The first ${MOST_PROBLEMS} causes, each with its field, such as changes[2].values.Amount.`),
      activity: z.int().optional().describe('The work that was waited for, and failed.'),
    }),
  })
  .meta({ id: 'Error' });

export class ApiError extends Error {
  constructor(
    readonly code: Code,
    message: string,
    readonly problems: readonly Problem[] = [],
    readonly activity?: number,
  ) {
    super(message);
  }

  static at(code: Code, field: string, message: string): ApiError {
    return new ApiError(code, message, [{ field, message }]);
  }
}

/** Such as `changes[2].values.Amount`. */
export function fieldAt(path: readonly PropertyKey[] = []): string | null {
  const steps = path.map((step, at) => (typeof step === 'number' ? `[${step}]` : `${at ? '.' : ''}${String(step)}`));
  return steps.join('') || null;
}

export function sendError(error: unknown, request: Request, response: Response): void {
  const { code, message, problems, activity } = asApiError(error) ?? apology(error, request);
  // Ending normally would pass off half a download as the whole.
  if (response.headersSent) return void response.destroy();
  for (const header of ['Content-Disposition', 'Content-Type', 'Content-Range']) response.removeHeader(header);
  if (code === 'unauthenticated') response.set('WWW-Authenticate', 'Bearer realm="Millrace"');
  response
    .status(STATUSES[code])
    .json({ error: { code, message, problems: problems.slice(0, MOST_PROBLEMS), activity } });
}

@Catch()
export class ApiErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendError(error, host.switchToHttp().getRequest<Request>(), host.switchToHttp().getResponse<Response>());
  }
}

function asApiError(error: unknown): ApiError | null {
  if (error instanceof ApiError) return error;
  if (error instanceof URIError) return new ApiError('malformed', 'The address has a % that encodes no character.');
  if (error instanceof RecordsChangedError) return new ApiError('conflict', error.message);
  if (error instanceof DataLossError) {
    const message = 'Nothing was changed: it would lose stored values, and that needs allowDataLoss=true.';
    return new ApiError('dataLoss', message, problemsOf(error));
  }
  const refusal = refusalFor(error);
  if (!refusal) return null;
  const code = CODES.find((each) => STATUSES[each] === refusal.status) ?? 'refused';
  return new ApiError(code, refusal.message, error instanceof UserError ? problemsOf(error) : []);
}

function problemsOf(error: UserError): Problem[] {
  if (error instanceof FieldError) return [{ field: error.field, message: error.message }];
  if (error instanceof MistakesError)
    return error.mistakes.map(({ path, text }) => ({ field: fieldAt(path), message: text }));
  if (error instanceof InvalidDocumentError)
    return error.problems.map(({ path, message }) => ({ field: fieldAt(path), message }));
  if (error instanceof InputsRefusedError)
    return [...error.problems].map(([name, message]) => ({ field: `inputs.${name}`, message }));
  if (error instanceof MarkedError)
    return error.marks.map(({ on, name, message }) => ({
      field: on === 'prompt' ? `prompts.${name}` : 'where',
      message,
    }));
  return error.details.map((message) => ({ field: null, message }));
}

function apology(error: unknown, { method, path }: Request): ApiError {
  const reference = randomBytes(4).toString('hex');
  faultLog.error({ err: error, reference, method, path }, 'A request failed');
  return new ApiError(
    'fault',
    `Sorry, Millrace met a fault of its own. The server's log has the cause under reference ${reference}.`,
  );
}
