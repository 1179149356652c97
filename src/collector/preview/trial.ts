import type { Computed } from '../../engine/analysis/evaluator.js';
import { checkTable } from '../../engine/analysis/check-table.js';
import { runValues } from '../../engine/analysis/user.js';
import { Asker, type Ask, type AskerSettings } from '../../engine/collecting/ask.js';
import { ownScope } from '../../engine/collecting/check-collectors.js';
import type { Collector } from '../../engine/collecting/collector.js';
import { collectorScope, mentions, needsMore, slotsOf, useOf, type Slot } from '../../engine/collecting/slots.js';
import type { Model } from '../../engine/model.js';
import { checkExpression } from '../../expression/index.js';
import { parseValue } from '../../formats/parse-value.js';
import type { Context } from '../../platform/context.js';
import { UserError } from '../../platform/user-error.js';
import type { ValueType } from '../../platform/value-type.js';
import { quoted } from '../../platform/wording.js';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Texts by name, for what only a run can know: its dates, `_keyList`, and the expressions that depend on a record. */
export type Trial = Readonly<Record<string, string | undefined>>;

export interface TrialInput {
  readonly name: string;
  readonly hint: string;
}

export function trialInputs(model: Model, collector: Collector): TrialInput[] {
  const variables = [
    { name: '_fromDate', hint: 'A day ago' },
    { name: '_toDate', hint: 'Now' },
    { name: '_keyList', hint: 'Keys, with commas between' },
  ].filter(({ name }) => mentions(collector, new RegExp(name, 'i')));
  const expressions = new Set(ofRecords(model, collector).map(({ expression }) => expression.trim()));
  return [...variables, ...[...expressions].map((name) => ({ name, hint: 'A value' }))];
}

/** The collector's texts as they would be with the trial's values. Nothing is logged or drawn from a sequence. */
export function trialPieces(
  context: Context,
  model: Model,
  collector: Collector,
  trial: Trial,
  urlOf?: AskerSettings['urlOf'],
): Promise<Ask['pieces']> {
  const scope = ownScope(model, collector, checkTable);
  const valueOf = (name: string, type: ValueType, text = trial[name]): string | null => {
    if (!text?.trim()) return null;
    const parsed = parseValue(text.trim(), type, model.system.timeZone);
    if ('reason' in parsed) throw new UserError(`${name}: ${quoted(text)} ${parsed.reason}.`);
    return parsed.value;
  };
  const dateOf = (name: string, ago: number): Date => new Date(valueOf(name, { type: 'datetime' }) ?? Date.now() - ago);
  const type = scope.given?._keyList ?? { type: 'string' };
  const items = (trial._keyList ?? '').split(',').flatMap((key) => valueOf('_keyList', type, key) ?? []);
  const answers = ofRecords(model, collector).map((slot): [Slot, Computed] => {
    const found = checkExpression(slot.expression, scope, useOf(slot, scope)).expression?.type ?? 'null';
    const own = found === 'null' ? 'string' : found;
    return [slot, { type: own, value: valueOf(slot.expression.trim(), { type: own }) }];
  });
  const internals = runValues({ id: 0, fromDate: dateOf('_fromDate', DAY_MS), toDate: dateOf('_toDate', 0) });
  return new Asker(context, model, collector, { internals, keys: { type, items }, urlOf }).pieces(new Map(answers));
}

function ofRecords(model: Model, collector: Collector): Slot[] {
  const scope = collectorScope(model, collector, ownScope(model, collector, checkTable).given?._keyList);
  return slotsOf(collector).filter((slot) => needsMore(slot, scope));
}
