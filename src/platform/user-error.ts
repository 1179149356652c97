/** A refusal or failure in the user's words. Any other error is a fault, and only the server's log sees its text. */
export class UserError extends Error {
  /** `details` lists the separate problems, where there are several. */
  constructor(
    message: string,
    readonly details: readonly string[] = [],
  ) {
    super(message);
  }
}

export class NotFoundError extends UserError {}

export class ForbiddenError extends UserError {}
