import type { Actor, Barred, Context } from './context.js';
import { ForbiddenError } from './user-error.js';

const NEEDS = {
  view: { bars: ['view'], words: 'view' },
  change: { bars: ['view', 'change'], words: 'change' },
  inspect: { bars: ['view', 'inputs'], words: 'see what goes into' },
  run: { bars: ['view', 'change', 'inputs'], words: 'run' },
} as const satisfies Record<string, { bars: readonly (keyof Barred)[]; words: string }>;

export type Permission = keyof typeof NEEDS;

type Subject = number | { readonly id: number; readonly name: string };

export function may({ barred }: Pick<Actor, 'barred'>, permission: Permission, subject: Subject): boolean {
  const id = typeof subject === 'number' ? subject : subject.id;
  return !barred || !NEEDS[permission].bars.some((bar) => barred[bar].has(id));
}

export function requirePermission({ actor }: Pick<Context, 'actor'>, permission: Permission, subject: Subject): void {
  if (may(actor, permission, subject)) return;
  const name = typeof subject === 'number' ? 'this' : subject.name;
  const { words } = NEEDS[may(actor, 'view', subject) ? permission : 'view'];
  throw new ForbiddenError(`Access Permissions do not allow you to ${words} ${name}.`);
}

export function viewable<T extends { readonly id: number }>(actor: Pick<Actor, 'barred'>, objects: readonly T[]): T[] {
  return objects.filter(({ id }) => may(actor, 'view', id));
}

/** The ids of all the objects for which the actor lacks the permission. */
export function barredFrom({ barred }: Pick<Actor, 'barred'>, permission: Permission): number[] {
  return NEEDS[permission].bars.flatMap((bar) => [...(barred?.[bar] ?? [])]);
}
