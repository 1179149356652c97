import type { Privilege } from '../platform/context.js';

/** What choosing an entry does: go to a screen, open a tab, fetch a file, post, or press the control with that id. */
export type Action =
  | { readonly go: string }
  | { readonly tab: string }
  | { readonly download: string }
  | { readonly post: string }
  | { readonly press: string };

/** One thing that Ctrl-K can find. */
export interface Entry {
  readonly name: string;
  /** The table that it belongs to, or acts on. */
  readonly owner?: string;
  readonly kind: string;
  readonly icon: string;
  readonly needs: Privilege;
  readonly action: Action;
  /** Other words by which people look for it. */
  readonly also?: string;
}
