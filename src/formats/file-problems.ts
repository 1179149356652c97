import { UserError } from '../platform/user-error.js';
import { counted, formatCount, quoted } from '../platform/wording.js';
import { MAX_PROBLEMS } from './limits.js';

/** "bills.csv, line 42, column "Total"". The line has no thousands separator, so that it can be typed into an editor. */
export function place(fileName: string, line: number, column?: string): string {
  return `${fileName}, line ${line}${column === undefined ? '' : `, column "${column}"`}`;
}

/** A cell inside a message, on one line and free of control characters. */
export function shown(cell: string): string {
  return quoted(cell).replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
}

export function fileRefusal(fileName: string, problems: readonly string[]): UserError {
  return new UserError(refusalMessage(fileName, problems), problems.slice(0, MAX_PROBLEMS));
}

/** The problems are all in single rows, so the others could be loaded. */
export class BadRowsError extends UserError {
  constructor(fileName: string, problems: readonly string[]) {
    super(refusalMessage(fileName, problems), problems.slice(0, MAX_PROBLEMS));
  }
}

function refusalMessage(fileName: string, problems: readonly string[]): string {
  const count =
    problems.length < MAX_PROBLEMS
      ? `It has ${counted(problems.length, 'problem')}.`
      : `These are its first ${formatCount(MAX_PROBLEMS)} problems.`;
  return `Nothing was loaded from ${fileName}. ${count}`;
}
