import type { Span } from '../expression/index.js';
import { nameKey, suggestion } from '../platform/names.js';
import type { Mistake, Owner } from './protocol.js';

export interface Column {
  readonly owner: string;
  readonly name: string;
  readonly reference: string;
}

export function columnsOf(owners: readonly Owner[]): Column[] {
  return owners
    .filter(({ offersMembers }) => offersMembers)
    .flatMap(({ name: owner, members }) =>
      members.map(({ name, written }) => ({ owner, name, reference: `${owner}.${written}` })),
    );
}

/** For an error that stands on a name such as `Unit Price` or `in.Unit Price`, which needs quotes. */
export function unquotedName({ from, to }: Span, text: string, columns: readonly Column[]): Mistake | undefined {
  const awkward = columns.filter(({ name, reference }) => !reference.endsWith(`.${name}`));
  const spellings = [
    ...awkward.map(({ owner, name, reference }) => ({ typed: `${owner}.${name}`, reference })),
    ...awkward.map(({ name, reference }) => ({ typed: name, reference })),
  ].sort((a, b) => b.typed.length - a.typed.length);
  for (const { typed, reference } of spellings) {
    const earliest = Math.max(0, to - typed.length);
    const found = nameKey(text.slice(earliest, from + typed.length)).indexOf(nameKey(typed));
    const span = { from: earliest + found, to: earliest + found + typed.length };
    const isWhole = !/[\p{L}\d_."']/u.test(text.charAt(span.from - 1)) && !/[\p{L}\d_]/u.test(text.charAt(span.to));
    if (found < 0 || !isWhole) continue;
    const fixes = [{ label: `Use ${reference}`, changes: [{ ...span, insert: reference }] }];
    return { ...span, message: `This name needs quotes: write ${reference}.`, fixes };
  }
  return undefined;
}

/** The attribute that a bare, misspelt name is nearest to. */
export function nearestColumn(typed: string, columns: readonly Column[]): string | undefined {
  const names = columns.map(({ name }) => name);
  const near = suggestion(typed, names);
  return columns.find(({ name }) => near.endsWith(` "${name}"?`))?.reference;
}
