import { StateEffect, StateField } from '@codemirror/state';
import type { Names } from '../src/editor/protocol.js';

export const setNames = StateEffect.define<Names>();

/** What the server last said can be named here. */
export const namesField = StateField.define<Names>({
  create: () => ({ owners: [], words: [], variables: [], sequences: [], functions: [] }),
  update: (names, { effects }) => effects.findLast((effect) => effect.is(setNames))?.value ?? names,
});

export function named<Item extends { readonly name: string }>(items: readonly Item[], name: string): Item | undefined {
  return items.find((item) => item.name.toLowerCase() === name.toLowerCase());
}
