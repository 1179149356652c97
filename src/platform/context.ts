import type { Database } from './database/database.js';
import { ForbiddenError } from './user-error.js';

/** What each privilege lets its holder do. */
export const PRIVILEGES = {
  view: 'see and download data',
  edit: 'import files and change records',
  design: 'change the model, run it and roll it back',
  administer: 'manage accounts and configuration',
} as const;

export type Privilege = keyof typeof PRIVILEGES;

export interface Actor {
  /** Null for the command line's built-in administrator. */
  readonly id: number | null;
  readonly name: string;
  readonly privileges: readonly Privilege[];
  readonly groupIds?: readonly number[];
}

export const CLI_ACTOR: Actor = { id: null, name: 'cli', privileges: ['view', 'edit', 'design', 'administer'] };

/** Who is acting, and in which transaction. Every service takes one first, so nested calls join the transaction. */
export interface Context {
  readonly actor: Actor;
  readonly db: Database;
}

export function requirePrivilege({ actor }: Context, privilege: Privilege): void {
  if (!actor.privileges.includes(privilege)) {
    throw new ForbiddenError(`Your role does not allow you to ${PRIVILEGES[privilege]}.`);
  }
}

export function inTransaction<T>(context: Context, work: (context: Context) => Promise<T>): Promise<T> {
  return context.db.transaction((db) => work({ actor: context.actor, db }));
}
