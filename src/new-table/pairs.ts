import type { Attribute, Table } from '../engine/model.js';
import { findNamed, nameKey } from '../platform/names.js';
import { isNumber, isText, SCALAR_TYPES } from '../platform/value-type.js';
import { amounts, ANY, attributeOptions, NUMBERS, ownAttributes, vanished, type Kind } from './questions.js';
import type { Question, Settled, Wording } from './scenario.js';

export type Pair = readonly [left: Attribute, right: Attribute];

/** Which attributes of two tables may be paired, and which are proposed. */
interface Pairing {
  readonly kind: Kind;
  agree(pair: Pair): boolean;
  propose(possible: Pair[]): Pair[];
}

const sameFamily = ([left, right]: Pair): boolean => SCALAR_TYPES[left.type].family === SCALAR_TYPES[right.type].family;
const letters = ({ name }: Attribute): string => nameKey(name).replace(/[\s_.-]/g, '');
const namesakes = (pairs: Pair[]): Pair[] => pairs.filter(([left, right]) => letters(left) === letters(right));

/** One pair only: two tables often share a Day or an Amount that is no part of the key. */
function likelyKey(possible: Pair[]): Pair[] {
  const candidates = possible.filter(([{ type }]) => isText(type) || type === 'integer');
  const named = namesakes(candidates);
  const primary = named.filter(([, right]) => right.primaryKey);
  if (primary.length > 0) return primary;
  const ending = candidates.filter(([left, right]) => letters(left).endsWith(letters(right)));
  return [...named, ...ending].slice(0, 1);
}

export const MERGE_KEYS: Pairing = {
  kind: ANY,
  agree: ([left, right]) => left.type === right.type || (isText(left.type) && isText(right.type)),
  propose: likelyKey,
};

export const LOOKUP_KEYS: Pairing = { kind: ANY, agree: sameFamily, propose: likelyKey };

export const AMOUNTS: Pairing = {
  kind: NUMBERS,
  agree: sameFamily,
  propose(possible) {
    const [lefts, rights] = [0, 1].map((side) => amounts(possible.map((pair) => pair[side] as Attribute)));
    const likely = possible.filter(([left, right]) => lefts?.includes(left) && rights?.includes(right));
    return likely.length === 1 ? likely : namesakes(likely);
  },
};

/** Numbers can be stored as text, so a code that one file read as a number still stacks. */
export const STACKED: Pairing = {
  kind: ANY,
  agree: (pair) => sameFamily(pair) || pair.every(({ type }) => isText(type) || isNumber(type)),
  propose: namesakes,
};

/** A form posts its rows one after another, two values each. There is always an empty row to add another in. */
export function rowsOf(values: readonly string[]): [string, string][] {
  const rows = values.flatMap((value, at): [string, string][] => (at % 2 === 0 ? [[value, values[at + 1] ?? '']] : []));
  return rows.at(-1)?.[0] === '' ? rows : [...rows, ['', '']];
}

export function pairs(
  spec: Wording & { readonly of: readonly [string, string]; readonly as: Pairing; readonly optional?: boolean },
): Question<Pair[]> {
  const { label, help, of, as: pairing, optional = false } = spec;
  return {
    label,
    help,
    widget: 'pairs',
    about: of,
    settle({ tables, given }): Settled<Pair[]> {
      const [left, right] = tables as [Table, Table];
      const offered = (table: Table): Attribute[] => ownAttributes(table).filter((each) => pairing.kind.fits(each));
      const [lefts, rights] = [offered(left), offered(right)];
      const names = rowsOf(
        given ?? proposedPairs(pairing, lefts, rights).flatMap((pair) => pair.map(({ name }) => name)),
      );
      const rows = names.map(([one, other]) => [findNamed(lefts, one), findNamed(rights, other)] as const);
      const answer = rows.filter((row): row is Pair => row.every(Boolean));
      const half = rows.find(([one, other]) => !one !== !other);
      const none = answer.length === 0 && !optional ? 'Choose an attribute from each table.' : undefined;
      return {
        answer,
        view: {
          left: left.name,
          right: right.name,
          rows: rows.map(([one, other], at) => ({
            number: at + 1,
            lefts: attributeOptions(lefts, [one]),
            rights: attributeOptions(rights, [other]),
          })),
        },
        missing: half ? `Choose what ${(half[0] ?? half[1])?.name} goes with, or clear it.` : none,
        mistake: [
          ...names.flatMap(([one, other]) => [vanished(left, lefts, [one]), vanished(right, rights, [other])]),
          ...answer.filter((pair) => !pairing.agree(pair)).map((pair) => disagreement(left, right, pair)),
          ...answer.map((pair) => repetition(answer, pair)),
        ].find(Boolean),
      };
    },
  };
}

export function proposedPairs(pairing: Pairing, lefts: readonly Attribute[], rights: readonly Attribute[]): Pair[] {
  const possible = lefts
    .flatMap((one) => rights.map((other): Pair => [one, other]))
    .filter((pair) => pairing.agree(pair));
  const proposed = pairing.propose(possible);
  return proposed.filter((pair) => !repetition(proposed, pair));
}

function disagreement(left: Table, right: Table, [one, other]: Pair): string {
  const typed = (table: Table, { name, type }: Attribute): string =>
    `${name} in ${table.name} is of type ${SCALAR_TYPES[type].label}`;
  return `${typed(left, one)}, but ${typed(right, other)}. Choose two of one type, or change the Type of one on its tab.`;
}

function repetition(all: readonly Pair[], pair: Pair): string | undefined {
  const earlier = all.slice(0, all.indexOf(pair));
  const again = pair.find((attribute, side) => earlier.some((each) => each[side] === attribute));
  return again && `${again.name} is chosen twice. Clear one of its rows.`;
}
