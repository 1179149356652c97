import type { Scope } from '../../expression/index.js';
import type { Computed, Evaluator } from '../analysis/evaluator.js';
import type { Collector } from './collector.js';
import { textsOf, useOf, type Slot, type TextProperty } from './slots.js';

/** What was typed, or the value of an expression, which the collector escapes or binds. */
export type Piece = string | Computed;

/** One request of a collector's source: its texts, with their expressions computed. */
export interface Ask {
  readonly pieces: Readonly<Partial<Record<TextProperty, readonly Piece[]>>>;
  /** The part of the stage that its records go into, where they must be told from those of other requests. */
  readonly part?: number;
  /** No other request fills the stage. */
  readonly isOnly?: boolean;
}

/** `known` has the values that need no computing, and is given the others. */
export async function piecesOf(
  collector: Collector,
  evaluator: Evaluator,
  scope: Scope,
  known = new Map<Slot, Computed>(),
): Promise<Ask['pieces']> {
  const all: Partial<Record<TextProperty, Piece[]>> = {};
  for (const { property, label, text, slots } of textsOf(collector)) {
    const opener = property === 'statement' ? '{' : '${';
    const pieces: Piece[] = [];
    let rest = 0;
    for (const slot of slots) {
      const subject = `${collector.name}, ${label}`;
      const value = known.get(slot) ?? (await evaluator.compute(subject, slot.expression, useOf(slot, scope)));
      known.set(slot, value);
      pieces.push(text.slice(rest, slot.from - opener.length), value);
      rest = slot.to + 1;
    }
    all[property] = [...pieces, text.slice(rest)];
  }
  return all;
}

/** The pieces as one text, with each value as `escape` writes it. */
export function joined(pieces: readonly Piece[] = [], escape: (value: string) => string): string {
  return pieces
    .map((piece) =>
      typeof piece === 'string'
        ? piece
        : ('items' in piece ? piece.items : [piece.value]).map((each) => escape(each ?? '')).join(),
    )
    .join('');
}
