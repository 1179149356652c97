import { variablesRead, type FlowEvent, type VariableTypes } from '../../expression/index.js';
import { isPulled, type Finding, type Pipe } from '../model.js';
import { carriedIn } from './carried.js';
import { ownExpressions, withLookups, type CheckedTable } from './checked-table.js';

/**
 * A look-up finds its records where it is first used. If that place is not the same for every record, the variables
 * that it reads must be the same at each of its uses.
 */
export function checkLookupVariables(
  checked: CheckedTable,
  events: readonly FlowEvent[],
  variables: VariableTypes,
): Finding[] {
  return checked.table.pipes.flatMap((pipe) => {
    const key = isPulled(pipe) ? undefined : changedBetweenUses(checked, pipe, events);
    if (key === undefined) return [];
    const changes = `${key.startsWith('$') ? variables[key]?.name : 'a sequence'}, which changes between its uses`;
    const message = `Look-up ${pipe.name} finds its records once for each record, but it reads ${changes}. To find them again, call lookup(${pipe.name}).`;
    return { objectId: pipe.id, property: 'index', message };
  });
}

function changedBetweenUses(checked: CheckedTable, pipe: Pipe, events: readonly FlowEvent[]): string | undefined {
  const own = withLookups(checked, ownExpressions(pipe, checked.expressions));
  const read = new Set(own.flatMap(({ root }) => variablesRead(root)));
  const isUse = (event: FlowEvent): boolean =>
    'pipeId' in event && event.pipeId === pipe.id && event.site === undefined;
  const [first, ...later] = events.slice(events.findIndex(isUse), events.findLastIndex(isUse));
  const [changed] = later.flatMap((event) => ('assigns' in event && read.has(event.assigns) ? event.assigns : []));
  if (changed === undefined || !first || 'assigns' in first || !first.isCertain) return changed;
  // What a fold has found does not outlast it.
  return carriedIn(checked).spans.some(({ lookups }) => lookups.has(pipe)) ? changed : undefined;
}
