import { checkTable } from '../engine/analysis/check-table.js';
import { writeMember } from '../expression/parse/tokens.js';
import { writeText } from '../expression/parse/text-literal.js';
import { columnsOf, nearestColumn, unquotedName, type Column } from './column-names.js';
import type { Draft } from './draft.js';
import { namesIn } from './names.js';
import type { Fix, Mistake, Names } from './protocol.js';
import { adviceOn, ALIASES } from './spreadsheet-functions.js';
import { syntaxFixer } from './spreadsheet-syntax.js';
import { unassignedVariables } from './unassigned-variables.js';

export const MOST_SHOWN = 20;

const CELL = /^[A-Z]{1,2}\d+$/i;

const SUGGESTION = / Did you mean (?:"(.*)"|(.*))\?$/s;

/** What the checker finds wrong with the draft's expression, each with the edits that would put it right. */
export function mistakesIn(draft: Draft): Mistake[] {
  const { model, table, objectId, property, text, isUnattached } = draft;
  if (text.trim() === '') return [];
  const problems = checkTable(model, table).problems.filter(
    (problem) => problem.objectId === objectId && problem.property === property && (problem.excerpt || !isUnattached),
  );
  if (problems.length === 0) return unassignedVariables(draft, MOST_SHOWN);
  const errors = problems.map(({ message, excerpt }) => ({
    message,
    from: excerpt?.from ?? 0,
    to: excerpt?.to ?? text.length,
  }));
  return explained(text, errors, () => namesIn(draft));
}

export function explained(text: string, errors: readonly Omit<Mistake, 'fixes'>[], names: () => Names): Mistake[] {
  if (errors.length === 0) return [];
  const syntaxFixes = syntaxFixer(text);
  const mistakes = errors.slice(0, MOST_SHOWN).map((error): Mistake => ({ ...error, fixes: syntaxFixes(error) }));
  // Spreadsheet syntax upsets the reading of all around it, so its most exact error stands alone.
  const [foreign] = mistakes.filter(({ fixes }) => fixes.length > 0).sort((a, b) => a.to - a.from - (b.to - b.from));
  if (foreign) return [foreign];
  const columns = columnsOf(names().owners);
  const unquoted = mistakes.map((mistake) => unquotedName(mistake, text, columns)).find(Boolean);
  return unquoted ? [unquoted] : mistakes.map((mistake) => ({ ...mistake, ...helpWith(mistake, text, columns) }));
}

function helpWith({ from, to, message }: Mistake, text: string, columns: readonly Column[]): Partial<Mistake> {
  const marked = text.slice(from, to);
  const use = (insert: string): Fix[] => [{ label: `Use ${insert}`, changes: [{ from, to, insert }] }];
  const unguessed = message.replace(SUGGESTION, '');

  if (message.startsWith('There is no function')) {
    const [alias, advice] = [ALIASES[marked.toUpperCase()], adviceOn(marked)];
    if (alias) return { message: `${unguessed} Here it is called ${alias}.`, fixes: use(alias) };
    if (advice) return { message: `${unguessed} ${advice}`, fixes: [] };
  }
  if (message.includes('Put several values in a list') && marked.endsWith(')')) {
    const opening = from + marked.indexOf('(') + 1;
    const changes = [
      { from: opening, to: opening, insert: '[' },
      { from: to - 1, to: to - 1, insert: ']' },
    ];
    return { fixes: [{ label: 'Make them a list', changes }] };
  }
  const [, name, reference] = SUGGESTION.exec(message) ?? [];
  if (reference) return { fixes: use(reference) };
  if (name) return { fixes: use(asWritten(name, marked, text.slice(0, from))) };
  const isUnknown = message.endsWith('has no meaning here.');
  if (isUnknown ? CELL.test(marked) : marked === ':') {
    return { message: 'There are no cells or ranges here. Name an attribute: type its first letters for a list.' };
  }
  const column = isUnknown && text[to] !== '.' && nearestColumn(marked, columns);
  if (column) return { message: `${message} Did you mean ${column}?`, fixes: use(column) };
  return {};
}

function asWritten(name: string, marked: string, before: string): string {
  if (before.trimEnd().endsWith('.')) return writeMember(name);
  return /^["']/.test(marked) ? writeText(name) : name;
}
