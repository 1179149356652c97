import Handlebars, { type HelperOptions } from 'handlebars';
import type { Actor, Privilege } from '../context.js';
import { may } from '../permissions.js';
import { counted, formatCount } from '../wording.js';
import { iconSvg } from './icons.js';

type Absent = null | undefined;

/** Handlebars passes its options after the template's own arguments. */
function given(values: unknown[]): unknown[] {
  return values.slice(0, -1);
}

/** As `{{#if}}` judges. */
function holds(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

const clocks = new Map<string, Intl.DateTimeFormat>();

export function timeIn(timeZone: string, value: Date | string | Absent): Handlebars.SafeString | '' {
  if (!value) return '';
  // Sweden writes 2026-03-31 17:05:00.
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  clocks.set(timeZone, clock);
  const moment = new Date(value);
  const shown = clock.format(moment);
  const title = Handlebars.escapeExpression(`${shown} ${timeZone}`);
  return new Handlebars.SafeString(`<time datetime="${moment.toISOString()}" title="${title}">${shown}</time>`);
}

function duration(value: number | string | Absent): string {
  if (value === null || value === undefined) return '';
  const milliseconds = Math.round(Number(value));
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** With an object's id after the privilege, its Access Permissions must allow a change too. */
function can(privilege: Privilege, ...rest: unknown[]): boolean {
  const [id] = given(rest);
  const { actor } = ((rest.at(-1) as HelperOptions).data as { root: { actor?: Actor } }).root;
  if (!actor) throw new Error('The "can" helper needs "actor" in the data');
  return actor.privileges.includes(privilege) && (typeof id !== 'number' || may(actor, 'change', id));
}

/** docs/screens.md describes each. */
export const HELPERS = {
  icon: (name: string): Handlebars.SafeString => new Handlebars.SafeString(iconSvg(name)),
  eq: (left: unknown, right: unknown): boolean => left === right,
  not: (value: unknown): boolean => !holds(value),
  and: (...values: unknown[]): boolean => given(values).every(holds),
  or: (...values: unknown[]): boolean => given(values).some(holds),
  concat: (...values: unknown[]): string => given(values).join(''),
  urlPart: (value: string | number): string => encodeURIComponent(value),
  json: (value: unknown): string => JSON.stringify(value),
  count: (value: number | bigint | string | Absent): string =>
    value === null || value === undefined ? '' : formatCount(typeof value === 'string' ? BigInt(value) : value),
  counted: (value: number | string, noun: string): string => counted(Number(value), noun),
  duration,
  can,
};
