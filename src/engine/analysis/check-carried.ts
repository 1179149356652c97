import { enabledPipes, isPulled, type Finding } from '../model.js';
import { carriedIn, chainsIn, multipliesFirst, standsAlone } from './carried.js';
import { nodesIn, withLookups, type CheckedTable, type Step } from './checked-table.js';
import { keyAttributesInMemory } from './scope.js';

/** What is wrong with the way that a table carries values from one record to the next. */
export function checkCarried(checked: CheckedTable): Finding[] {
  const { table, steps, expressions } = checked;
  const uses = new Map<string, Step>();
  for (const step of steps.toReversed()) {
    for (const node of nodesIn(withLookups(checked, [expressions.get(step.owner) ?? []].flat()))) {
      if (node.kind === 'previous' || node.kind === 'cache')
        uses.set(node.kind === 'cache' ? 'cache()' : node.of, step);
    }
  }
  if (uses.size === 0) return [];
  const findings: Finding[] = enabledPipes(table)
    .filter((pipe) => !isPulled(pipe) && pipe.multiplier && !multipliesFirst(checked, pipe))
    .map(({ id }) => ({
      objectId: id,
      property: 'multiplier',
      message: `The table uses ${[...uses.keys()].join(' and ')}, so this look-up must add its records first, and cannot read _out or variables. Match on the input pipe's attributes.`,
    }));
  const reader = uses.get('_cacheRecord');
  if (!reader) return findings;
  const { objectId, property } = reader;
  // A fold by Key meets the records in another order than `cache` must.
  const folds = carriedIn(checked).spans.filter(({ awaited }) => awaited.size > 0);
  const folded = folds.flatMap(({ inside }) => [...inside]);
  const foldsCache = nodesIn(folded.flatMap(({ owner }) => expressions.get(owner) ?? [])).some(
    ({ kind }) => kind === 'cache',
  );
  const other = folds.some((span) => chainsIn(checked, span).length > 1) ? '_cache' : foldsCache && 'cache()';
  if (other)
    findings.push({
      objectId,
      property,
      message: `Values that depend on each other cannot use both _cacheRecord and ${other}. Move one to a table of its own.`,
    });
  const keys: readonly unknown[] = keyAttributesInMemory(table);
  for (const step of steps.slice(steps.indexOf(reader))) {
    if (!keys.includes(step.owner) || standsAlone(checked, step)) continue;
    findings.push({
      objectId: step.objectId,
      property: 'key',
      message:
        'This Key attribute depends on other attributes, so it must come before any that reads _cacheRecord. Change their order.',
    });
  }
  return findings;
}
