import type { Request } from 'express';
import { z } from 'zod';
import { UserError } from '../platform/user-error.js';
import { MAX_ID } from '../platform/web/parameters.js';
import { FARTHEST } from './diagram.declaration.js';
import type { Position } from './diagram.entity.js';

const WHOLE = z
  .string()
  .regex(/^-?\d{1,10}$/)
  .transform(Number);

export const POSTED_ID = WHOLE.refine((id) => Math.abs(id) <= MAX_ID);

/** As `3,5,8`. */
export const POSTED_IDS = z
  .string()
  .transform((text) => text.split(',').filter(Boolean))
  .pipe(z.array(POSTED_ID));

const COORDINATE = WHOLE.transform((value) => Math.max(-FARTHEST, Math.min(FARTHEST, value)) || 0);

/** As `3:0:0,5:320:96`: a table's id, and its corner. */
export const POSTED_POSITIONS = z
  .string()
  .default('')
  .transform((text) =>
    text
      .split(',')
      .filter(Boolean)
      .map((each) => each.split(':')),
  )
  .pipe(z.array(z.tuple([POSTED_ID, COORDINATE, COORDINATE])))
  .transform((rows) => rows.map(([tableId, x, y]): Position => ({ tableId, x, y })));

/** The fields that the canvas's script posts. */
export function postedBy<Shape extends z.ZodRawShape>(request: Request, shape: Shape): z.infer<z.ZodObject<Shape>> {
  const { data, error } = z.object(shape).safeParse(request.body ?? {});
  if (data) return data;
  throw new UserError(`"${String(error?.issues[0]?.path[0])}" is missing or not valid. Reload the page and try again.`);
}
