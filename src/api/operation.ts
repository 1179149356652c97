import type { Type } from '@nestjs/common';
import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import type { Context, Privilege } from '../platform/context.js';

export const API_ROOT = '/api';

export interface Services {
  get<Service>(type: Type<Service>): Service;
}

/** One request, with its query and body checked. */
export interface Call<Query = unknown, Body = unknown> {
  readonly context: Context;
  readonly services: Services;
  readonly request: Request;
  readonly response: Response;
  readonly query: Query;
  readonly body: Body;
  /** The part of the address that the path calls `:name`. */
  readonly part: (name: string) => string;
  /** The table that the address names, and the model that it was found in. */
  readonly table: () => Promise<{ model: Definitions; table: TableDefinition }>;
}

/** The one description of a route, from which it is served, checked and documented. */
export interface Operation<Query = unknown, Body = unknown> {
  readonly id: string;
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Below `API_ROOT`. */
  readonly path: string;
  readonly needs: Privilege;
  readonly summary: string;
  readonly description?: string;
  /** An object. A parameter that it lacks is refused. */
  readonly query?: z.ZodType<Query>;
  /** Of JSON. */
  readonly body?: z.ZodType<Body>;
  /** A body that `perform` reads itself: its schemas, by media type. */
  readonly receives?: Readonly<Record<string, z.ZodType>>;
  /** The JSON that `perform` gives, or the media types of what it sends by itself. */
  readonly reply: z.ZodType | readonly string[];
  /** What each status of success means. The first stands unless `perform` sets another. */
  readonly statuses?: readonly (readonly [status: number, meaning: string])[];
  /** It honours the header Idempotency-Key. */
  readonly repeatable?: true;
  perform(call: Call<Query, Body>): Promise<unknown>;
}

export interface OperationGroup {
  readonly name: string;
  readonly operations: readonly Operation[];
}

export function operation<Query, Body>(described: Operation<Query, Body>): Operation {
  return described;
}

/** A reply that is JSON already. */
export class JsonText {
  constructor(readonly text: string) {}
}
