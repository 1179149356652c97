import { UserError } from '../platform/user-error.js';
import type { OptionName } from './read-options.js';

export interface Reading {
  /** The option's value. */
  readonly value: string;
  /** What it would mean for a value in the file, such as "Day first: 03/04/2026 is 3 April 2026". */
  readonly label: string;
}

/** The file can be read in more than one way. The portal asks; the command line names the option. */
export class AmbiguousFileError extends UserError {
  constructor(
    message: string,
    readonly option: OptionName,
    readonly readings: readonly Reading[],
  ) {
    super(message);
  }
}
