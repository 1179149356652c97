import type { MessageLevel, Scope } from '../../expression/index.js';
import type { Context } from '../../platform/context.js';
import type { ValueType } from '../../platform/value-type.js';
import type { Tracker } from '../activity/tracker.js';
import { Evaluator, type Computed } from '../analysis/evaluator.js';
import { MESSAGES_KEPT } from '../analysis/messages.js';
import type { InternalValues } from '../analysis/user.js';
import type { Model } from '../model.js';
import type { Collector } from './collector.js';
import { collectorScope, textsOf, useOf, type Slot, type TextProperty } from './slots.js';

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

export interface AskerSettings {
  readonly internals: InternalValues;
  /** It is told what the expressions log. Without it they have no side effects. */
  readonly tracker?: Tracker;
  /** `_keyList`, and the type of its items. */
  readonly keys?: { readonly type: ValueType; readonly items: readonly (string | null)[] };
  readonly urlOf?: (pieces: Ask['pieces']) => string;
}

/** Computes a collector's expressions for one batch of keys. Each is computed once, unless it depends on `_url`. */
export class Asker {
  private readonly scope: Scope;
  private readonly computed = new Map<Slot, Computed>();

  constructor(
    private readonly context: Context,
    private readonly model: Model,
    private readonly collector: Collector,
    private readonly settings: AskerSettings,
  ) {
    this.scope = collectorScope(model, collector, settings.keys?.type);
  }

  /** `answers` are the values of the expressions that depend on a record. */
  async pieces(answers: ReadonlyMap<Slot, Computed> = new Map()): Promise<Ask['pieces']> {
    const all: Partial<Record<TextProperty, Piece[]>> = {};
    for (const { property, text, slots } of textsOf(this.collector)) {
      const opener = property === 'statement' ? '{' : '${';
      const pieces: Piece[] = [];
      let rest = 0;
      for (const slot of slots) {
        const value = answers.get(slot) ?? this.computed.get(slot) ?? (await this.compute(slot, all));
        pieces.push(text.slice(rest, slot.from - opener.length), value);
        rest = slot.to + 1;
      }
      all[property] = [...pieces, text.slice(rest)];
    }
    return all;
  }

  private async compute(slot: Slot, earlier: Ask['pieces']): Promise<Computed> {
    const { context, model, collector, scope, settings } = this;
    const usesUrl = /_url/i.test(slot.expression);
    const values = { _keyList: settings.keys?.items, _url: usesUrl ? settings.urlOf?.(earlier) : undefined };
    const { internals, tracker } = settings;
    const said: [MessageLevel, string][] = [];
    const evaluator = new Evaluator(context, model, scope, values, {
      internals,
      rehearses: !tracker,
      onMessage: (...message): number => said.push(message),
    });
    try {
      const value = await evaluator.compute(`${collector.name}, ${slot.label}`, slot.expression, useOf(slot, scope));
      if (!usesUrl) this.computed.set(slot, value);
      return value;
    } finally {
      for (const [level, text] of said.slice(0, MESSAGES_KEPT))
        await tracker?.log(level === 'debug' ? 'info' : level, `${collector.name}: ${text}`, {
          tableName: collector.name,
        });
    }
  }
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
