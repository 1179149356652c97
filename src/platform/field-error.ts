import { UserError } from './user-error.js';

/** A refusal of one of a request's parameters, such as `sort` or `changes[2].values`. */
export class FieldError extends UserError {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** Puts any refusal of `work` down to the field. */
export function atField<T>(field: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof UserError ? new FieldError(field, error.message) : error;
  }
}
