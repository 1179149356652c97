import {
  asRunningSum,
  variablesRead,
  type Chain,
  type CheckedExpression,
  type ScopeAttribute,
} from '../../expression/index.js';
import { isPulled, type Pipe } from '../model.js';
import { nodesIn, ownExpressions, withLookups, type CheckedTable, type Step } from './checked-table.js';

/** A stretch of a record's steps that the next record's depend on, and that is computed as a fold. */
export interface Span {
  readonly steps: Step[];
  /** Those of them that depend on what is carried. The statement computes the others by itself. */
  readonly inside: Set<Step>;
  /** The attributes whose previous values are read before their own are computed. */
  readonly awaited: Set<ScopeAttribute>;
  /** The look-ups that depend on what is carried. */
  readonly lookups: Set<Pipe>;
}

export interface Carried {
  readonly spans: readonly Span[];
  /** Steps that need no fold, each as the expression to emit. */
  readonly runningSums: ReadonlyMap<Step, CheckedExpression>;
}

/** What some expressions touch: attributes (`out 7`, `previous 7`), variables, and calls of `lookup` (`site …`). */
function touchedBy(expressions: readonly CheckedExpression[]): string[] {
  const named = nodesIn(expressions).flatMap((node) => {
    if (node.kind === 'out' || node.kind === 'previous') return `${node.kind} ${node.attributeId}`;
    if (node.kind === 'cache') return node.isShared ? 'store' : [];
    return 'site' in node && node.site !== undefined ? `site ${node.site}` : [];
  });
  return [...named, ...expressions.flatMap(({ root }) => variablesRead(root))];
}

function setBy({ events }: CheckedExpression): string[] {
  return events.flatMap((event) =>
    'assigns' in event ? event.assigns : event.site === undefined ? [] : `site ${event.site}`,
  );
}

/** A previous value of an attribute that is already computed needs no fold: it is the row before, in a window. */
export function carriedIn(checked: CheckedTable): Carried {
  const { steps, expressions } = checked;
  const touched = steps.map(({ owner }) => touchedBy(withLookups(checked, [expressions.get(owner) ?? []].flat())));
  const positions = new Map(steps.map(({ result }, position) => [`previous ${result.id}`, position]));
  const lastToTouch = (name: string): number => touched.findLastIndex((names) => names.includes(name));
  const spans: Span[] = [];
  const runningSums = new Map<Step, CheckedExpression>();
  let [last, dependent] = [-1, new Set<string>()];
  steps.forEach((step, position) => {
    const [expression, names = []] = [expressions.get(step.owner), touched[position]];
    const awaited = names.flatMap((name) => positions.get(name) ?? []).filter((at) => at >= position);
    if (position > last) {
      if (!expression || (awaited.length === 0 && !names.includes('store'))) return;
      const sum = awaited.length === 1 && !names.includes('store') && asRunningSum(expression, step.result.id);
      if (sum) return void runningSums.set(step, sum);
      spans.push({ steps: [], inside: new Set(), awaited: new Set(), lookups: new Set() });
      dependent = new Set(['store']);
    }
    const span = spans.at(-1) as Span;
    span.steps.push(step);
    for (const { result } of awaited.flatMap((at) => steps[at] ?? [])) {
      span.awaited.add(result);
      dependent.add(`previous ${result.id}`);
    }
    if (!expression || ![...names, ...setBy(expression)].some((name) => dependent.has(name))) return;
    span.inside.add(step);
    for (const name of [...setBy(expression), `out ${step.result.id}`, `previous ${step.result.id}`])
      dependent.add(name);
    const lasting = [...names, ...setBy(expression)].filter(
      (name) => name === 'store' || (name.startsWith('site ') && dependent.has(name)),
    );
    last = Math.max(last, position, ...awaited, ...lasting.map(lastToTouch));
    for (const pipe of lookupsUsedBy(checked, expression)) {
      const own = touchedBy(withLookups(checked, ownExpressions(pipe, expressions)));
      if (own.some((name) => dependent.has(name))) span.lookups.add(pipe);
    }
  });
  return { spans, runningSums };
}

/** The previous records that a span's fold reads. It can follow only one. */
export function chainsIn(checked: CheckedTable, { inside }: Span): Chain[] {
  const expressions = [...inside].flatMap(({ owner }) => checked.expressions.get(owner) ?? []);
  return [
    ...new Set(nodesIn(withLookups(checked, expressions)).flatMap((node) => (node.kind === 'previous' ? node.of : []))),
  ];
}

function lookupsUsedBy(checked: CheckedTable, expression: CheckedExpression): Pipe[] {
  const ids = withLookups(checked, [expression]).flatMap(({ pipeIds }) => pipeIds);
  return checked.table.pipes.filter((pipe) => !isPulled(pipe) && ids.includes(pipe.id));
}

/** Whether the step needs nothing of the others, nor they of its variables, so that it can be computed ahead of them. */
export function standsAlone(checked: CheckedTable, { owner }: Step): boolean {
  const own = withLookups(checked, [checked.expressions.get(owner) ?? []].flat());
  return touchedBy(own).length === 0 && own.every((expression) => setBy(expression).length === 0);
}

/** A Multiplier look-up that needs nothing of the record being built can add its records before any is computed. */
export function multipliesFirst(checked: CheckedTable, pipe: Pipe): boolean {
  const own = withLookups(checked, ownExpressions(pipe, checked.expressions));
  const readsElement = nodesIn(own).some((node) => node.kind === 'internal' && node.internal === '_outputMultiplier');
  return !readsElement && touchedBy(own).length === 0;
}
