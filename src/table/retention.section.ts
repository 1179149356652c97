import { ownOrNamedFilterKind } from '../filter/own-or-named-kind.js';
import { flag } from '../property-tab/common.js';
import type { Document, Field, Implication, Remark, Section } from '../property-tab/declaration.js';
import { wholeNumberKind } from '../property-tab/kinds/simple.js';
import { isSet } from './conditions.js';

const KEEP = ['keepDays', 'keepRecordsets'];
const KEEP_SUPERSEDED = ['keepSupersededDays', 'keepSupersededRecordsets'];

export const DELETES: Field['shownWhen'] = {
  description: 'tables with Retain All Data off',
  test: ({ retainAll }) => retainAll === false,
};

const DELETES_SUPERSEDED: Field['shownWhen'] = {
  description: 'tables with Track Superseded Data on and Retain All Data off',
  test: ({ retainAll, trackSupersededData }) => retainAll === false && trackSupersededData === true,
};

function keep(property: string, label: string, help: string, least: number): Field {
  const shownWhen = KEEP.includes(property) ? DELETES : DELETES_SUPERSEDED;
  return { property, key: property, label, help, kind: wholeNumberKind(least, 1_000_000), default: null, shownWhen };
}

const FIELDS: Field[] = [
  flag('retainAll', 'Retain All Data', 'While this is ticked nothing is ever deleted, so data will accumulate.', {
    key: 'retainAll',
    default: true,
    redraws: true,
  }),
  keep('keepDays', 'Keep for N Days', "Counted back from the newest complete recordset's To Date, not from today.", 0),
  keep('keepRecordsets', 'Keep for X Recordsets', 'With both settings, only what both would delete goes.', 1),
  keep('keepSupersededDays', 'Keep Superseded for N Days', 'Records superseded longer ago than this go.', 0),
  keep(
    'keepSupersededRecordsets',
    'Keep Superseded for X Recordsets',
    'Superseded records outside this many of the newest recordsets go. Manual changes count.',
    0,
  ),
  {
    property: 'deleteFilter',
    label: 'Apply Delete Filter',
    key: 'deleteFilter',
    help: 'Of what the Keep settings let go, only the records that match are deleted.',
    kind: ownOrNamedFilterKind,
    default: null,
    shownWhen: DELETES,
  },
];

export const RETENTION: Section = {
  title: 'Data Retention Settings',
  fields: FIELDS.map((field) => ({ ...field, within: 'retention' })),
  footer: 'table/retention',
  folded: true,
};

export const RETENTION_IMPLICATIONS: Implication[] = [
  { key: 'retainAll', value: false, when: (own) => isSet(own, ...KEEP, ...KEEP_SUPERSEDED) },
  { key: 'trackSupersededData', value: true, when: (own) => isSet(own, ...KEEP_SUPERSEDED) },
];

export function checkRetention(own: Document): Remark[] {
  if (own.retainAll !== false || isSet(own, ...KEEP, ...KEEP_SUPERSEDED)) return [];
  return [{ key: 'retainAll', message: 'Give a Keep setting, or turn Retain All Data on.' }];
}

export function retentionRisks(before: Document, after: Document): Remark[] {
  const message = 'This lets data be deleted that is kept now. What is deleted cannot be brought back.';
  const key = [KEEP, KEEP_SUPERSEDED].flatMap((pair) => shortened(pair, before, after))[0];
  if (key) return [{ key, message }];
  const refiltered = isSet(before, 'deleteFilter') && filterText(before) !== filterText(after);
  return refiltered && after.retainAll === false ? [{ key: 'deleteFilter', message }] : [];
}

/** Only what both of a pair would delete goes, so blanking one shortens, and so does setting the first. */
function shortened(pair: readonly string[], before: Document, after: Document): string[] {
  if (!isSet(after, ...pair)) return [];
  if (!isSet(before, ...pair)) return pair.filter((key) => isSet(after, key));
  return pair.filter((key) => Number(after[key] ?? -1) < Number(before[key] ?? -1));
}

function filterText({ deleteFilter }: Document): string {
  return deleteFilter ? ownOrNamedFilterKind.summary(deleteFilter) : '';
}
