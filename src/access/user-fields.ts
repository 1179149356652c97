import { MAX_NAME_LENGTH, nameKey } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';

export const MIN_PASSWORD_LENGTH = 12;
const MAX_PASSWORD_LENGTH = 1024;
const MAX_EMAIL_LENGTH = 254;

export interface Person {
  readonly email: string;
  readonly firstName: string;
  readonly familyName: string;
}

export interface NewPassword {
  readonly password: string;
  /** Given wherever the password was typed unseen, since a slip would lock its owner out. */
  readonly repeatedPassword?: string;
}

/** With no password, they set one through a link, or sign in through the provider. */
export interface NewUser extends Person, Partial<NewPassword> {
  /** One of `ROLE_NAMES`, in any letter case. */
  readonly role: string;
}

/** Holds each problem by its field, so that a form can show it there. */
export class InvalidFieldsError extends UserError {
  constructor(readonly problems: Readonly<Record<string, string>>) {
    super('It was not saved.', Object.values(problems));
  }
}

type Findings = Readonly<Record<string, string | null>>;

/** Throws with every problem at once. */
export function requireValid(findings: Findings): void {
  const problems = Object.entries(findings).flatMap(([field, problem]) => (problem ? [[field, problem] as const] : []));
  if (problems.length > 0) throw new InvalidFieldsError(Object.fromEntries(problems));
}

/** Two addresses name the same account when their keys are equal. */
export function emailKey(email: string): string {
  return nameKey(email.trim());
}

export function trimmed({ email, firstName, familyName }: Person): Person {
  return { email: email.trim(), firstName: firstName.trim(), familyName: familyName.trim() };
}

export function personFindings({ email, firstName, familyName }: Person): Findings {
  return {
    firstName: firstName === '' ? 'Enter a first name.' : nameProblem('first name', firstName),
    familyName: nameProblem('family name', familyName),
    email: emailProblem(email),
  };
}

export function passwordFindings({ password, repeatedPassword = password }: NewPassword): Findings {
  return {
    password: passwordProblem(password),
    repeatedPassword: repeatedPassword === password ? null : 'The two passwords differ. Type both again.',
  };
}

export function nameProblem(label: string, name: string): string | null {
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
