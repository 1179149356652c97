import type { CheckedExpression, InternalName } from '../../expression/index.js';
import { isCollector } from '../collecting/collector.js';
import { mentions } from '../collecting/slots.js';
import { isCalendar } from '../periods/calendar.js';
import { pullPipes, tableOf, type Finding, type Model, type Pipe, type Table } from '../model.js';
import { computedWith, isInMemory } from '../runs/sources.js';
import { nodesIn, ownExpressions, withLookups, type CheckedTable } from './checked-table.js';

/** Otherwise every period would be built from the same records. `check` is asked only for In Memory tables. */
export function checkPeriodTies(model: Model, checked: CheckedTable, check: (table: Table) => CheckedTable): Finding[] {
  if (!isCalendar(checked.table) || isInMemory(checked.table)) return [];
  const isTied = (holder: CheckedTable, pipe: Pipe): boolean => {
    const source = tableOf(model, pipe.sourceId);
    if (readsDates(holder, ownExpressions(pipe, holder.expressions))) return true;
    if (isCollector(source)) {
      const multiplier = mentions(source, /_inputMultiplier/i) && holder.expressions.get('inputMultiplier');
      return mentions(source, /_fromDate|_toDate|_keyList/i) || (multiplier ? readsDates(holder, [multiplier]) : false);
    }
    if (!isInMemory(source)) return source.period !== 'transactional';
    // A ring of them has an error of its own.
    if (computedWith(model, source).includes(holder.table)) return true;
    const inner = check(source);
    const filter = inner.expressions.get(source);
    return (filter && readsDates(inner, [filter])) === true || pullPipes(source).every((each) => isTied(inner, each));
  };
  return pullPipes(checked.table)
    .filter((pipe) => !isTied(checked, pipe))
    .map(({ id }) => ({
      objectId: id,
      property: 'filter',
      message:
        'Nothing ties this pipe to the period, so every period would read the same records. Read a periodic table, or use _fromDate and _toDate in its filter or its collector.',
    }));
}

function readsDates(checked: CheckedTable, expressions: readonly CheckedExpression[]): boolean {
  const multiplier = reads(expressions, '_inputMultiplier') ? checked.expressions.get('inputMultiplier') : undefined;
  return reads(withLookups(checked, [...expressions, ...(multiplier ? [multiplier] : [])]), '_fromDate', '_toDate');
}

function reads(expressions: readonly CheckedExpression[], ...names: InternalName[]): boolean {
  return nodesIn(expressions).some((node) => node.kind === 'internal' && names.includes(node.internal));
}
