import express, { type Request, type Response } from 'express';
import { parse } from 'lossless-json';
import { ApiError } from './errors.js';

export const MOST_BODY_MEGABYTES = 10;
export const MOST_NESTING = 100;

/** With no cookie to ride on, there is no harm in a body that does not say its type, as curl's does not. */
const readBytes = express.raw({ type: () => true, limit: MOST_BODY_MEGABYTES * 2 ** 20 });

export async function readText(request: Request, response: Response): Promise<string> {
  const error = await new Promise<unknown>((resolve) => readBytes(request, response, resolve));
  if ((error as { status?: number } | undefined)?.status === 413)
    throw new ApiError('tooLarge', `The body is larger than ${MOST_BODY_MEGABYTES} MB. Split it, or import a file.`);
  if (error) throw new ApiError('malformed', 'The body did not arrive whole, or its Content-Encoding is wrong.');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(request.body as Buffer | undefined);
  } catch {
    throw new ApiError('malformed', 'The body is not UTF-8 text.');
  }
}

/** A number that JavaScript would not write back just as it was spelt stays text, so no digit is lost. */
export function parseJson(text: string, field?: string): unknown {
  const refusal = (cause: string): ApiError =>
    field ? ApiError.at('malformed', field, `"${field}" ${cause}`) : new ApiError('malformed', `The body ${cause}`);
  const tooDeep = `is nested more than ${MOST_NESTING} deep.`;
  let value: unknown;
  try {
    value = parse(text, null, (digits) => (String(Number(digits)) === digits ? Number(digits) : digits));
  } catch (error) {
    throw refusal(error instanceof RangeError ? tooDeep : `is not valid JSON: ${(error as Error).message}.`);
  }
  const check = (part: unknown, depth: number): void => {
    if (typeof part === 'string' && /[\0\p{Surrogate}]/u.test(part))
      throw refusal('holds a character that cannot be stored.');
    if (typeof part !== 'object' || part === null) return;
    if (depth > MOST_NESTING) throw refusal(tooDeep);
    // zod would drop it without a word.
    if (Object.hasOwn(part, '__proto__')) throw refusal('has the key "__proto__", which cannot be used.');
    for (const inner of Object.values(part)) check(inner, depth + 1);
  };
  check(value, 1);
  return value;
}

/** A document's long whole number goes as text, as a record's does. */
export function writeJson(reply: unknown): string {
  return JSON.stringify(reply, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
}

/** As a model file's reader gives it: numbers are text, and a key that is null is left out. */
export function asWritten(value: unknown): unknown {
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(asWritten);
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([key, inner]) => [key, asWritten(inner)]));
}
