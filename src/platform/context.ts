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
  /** In which they are shown times. */
  readonly timeZone?: string;
  readonly groupIds?: readonly number[];
  /** Every user has it but an administrator. What Millrace does by itself, such as a task plan's work, has none. */
  readonly barred?: Barred;
}

/** The ids of the objects whose Access Permissions keep an actor from each thing. */
export interface Barred {
  readonly view: ReadonlySet<number>;
  readonly change: ReadonlySet<number>;
  /** Tables that read one which the actor may not view. Their previews and messages can quote it. */
  readonly inputs: ReadonlySet<number>;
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
