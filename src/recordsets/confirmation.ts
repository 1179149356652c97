import type { Request } from 'express';
import { ForbiddenError, UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';

/** The digest of the preview that a form confirms. */
export function previewedIn(request: Request): string {
  const previewed = formField(request, 'previewed');
  if (previewed === '') throw new UserError('Nothing was done: look at the preview first.');
  return previewed;
}

export interface Previewed<T> {
  readonly preview?: T;
  readonly refusal?: Pick<UserError, 'message' | 'details'>;
}

/** A preview's refusal belongs on its screen, beside the choices that can mend it. */
export async function orRefusal<T>(previewing: Promise<T>): Promise<Previewed<T>> {
  try {
    return { preview: await previewing };
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof ForbiddenError) throw error;
    return { refusal: { message: error.message, details: error.details } };
  }
}
