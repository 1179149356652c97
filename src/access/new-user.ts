import { MAX_NAME_LENGTH, nameKey } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { ROLE_NAMES, type RoleName } from './roles.js';

export const MIN_PASSWORD_LENGTH = 12;
const MAX_PASSWORD_LENGTH = 1024;
const MAX_EMAIL_LENGTH = 254;

export interface NewUser {
  readonly email: string;
  readonly firstName: string;
  readonly familyName: string;
  readonly password: string;
  /** Given wherever the password was typed unseen, since a slip would lock its owner out. */
  readonly repeatedPassword?: string;
  /** One of `ROLE_NAMES`, in any letter case. */
  readonly role: string;
}

type Problems = Partial<Record<keyof NewUser, string>>;

/** Holds each problem by its field, so that a form can show it there. */
export class InvalidUserError extends UserError {
  constructor(readonly problems: Problems) {
    super('The account was not created.', Object.values(problems));
  }
}

/** Two addresses name the same account when their keys are equal. */
export function emailKey(email: string): string {
  return nameKey(email.trim());
}

/** Gives the user as it is stored, or throws with every problem at once. */
export function checkNewUser(given: NewUser): NewUser & { readonly role: RoleName } {
  const email = given.email.trim();
  const firstName = given.firstName.trim();
  const familyName = given.familyName.trim();
  const role = ROLE_NAMES.find((name) => nameKey(name) === nameKey(given.role));
  const found = Object.entries({
    firstName: firstName === '' ? 'Enter a first name.' : nameProblem('first name', firstName),
    familyName: nameProblem('family name', familyName),
    email: emailProblem(email),
    password: passwordProblem(given.password),
    repeatedPassword:
      (given.repeatedPassword ?? given.password) === given.password
        ? null
        : 'The two passwords differ. Type both again.',
    role: role ? null : `There is no role ${quoted(given.role)}. The roles are ${ROLE_NAMES.join(', ')}.`,
  }).filter(([, problem]) => problem !== null);
  if (!role || found.length > 0) throw new InvalidUserError(Object.fromEntries(found));
  return { email, firstName, familyName, password: given.password, role };
}

function nameProblem(label: string, name: string): string | null {
  if (name.length > MAX_NAME_LENGTH) return `A ${label} can have at most ${MAX_NAME_LENGTH} characters.`;
  return /\p{Cc}/u.test(name) ? `A ${label} cannot hold line breaks or other control characters.` : null;
}

function emailProblem(email: string): string | null {
  const valid = email.length <= MAX_EMAIL_LENGTH && /^[^\s@\p{Cc}]+@[^\s@\p{Cc}]+$/u.test(email);
  return valid ? null : 'Enter an email address, such as name@example.com.';
}

function passwordProblem(password: string): string | null {
  if (password.length > MAX_PASSWORD_LENGTH) return `A password can have at most ${MAX_PASSWORD_LENGTH} characters.`;
  return Array.from(password).length < MIN_PASSWORD_LENGTH
    ? `A password needs at least ${MIN_PASSWORD_LENGTH} characters.`
    : null;
}
