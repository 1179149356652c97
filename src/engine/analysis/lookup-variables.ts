import { variablesRead, type CheckedExpression, type FlowEvent } from '../../expression/index.js';

/**
 * A look-up finds its records once for each output record. This gives a variable that its own `expressions` read and
 * that changes between two of its uses, which would leave the second with the records of the first.
 */
export function variableChangedBetweenUses(
  pipeId: number,
  expressions: readonly CheckedExpression[],
  events: readonly FlowEvent[],
): string | undefined {
  const read = new Set(expressions.flatMap(({ root }) => variablesRead(root)));
  const isUse = (event: FlowEvent): boolean => 'pipeId' in event && event.pipeId === pipeId && event.site === undefined;
  const between = events.slice(events.findIndex(isUse), events.findLastIndex(isUse));
  return between.flatMap((event) => ('assigns' in event && read.has(event.assigns) ? [event.assigns] : []))[0];
}
