import type { Request } from 'express';

/** A posted field's text. A field that is missing or repeated is empty. */
export function formField(request: Request, name: string): string {
  return textOf((request.body as Record<string, unknown> | undefined)?.[name]);
}

/** A query parameter's text. One that is missing or repeated is empty. */
export function queryField(request: Request, name: string): string {
  return textOf(request.query[name]);
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
