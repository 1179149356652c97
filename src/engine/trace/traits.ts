import { nodesOf, type Chain, type CheckedExpression } from '../../expression/index.js';
import { hasTolerance } from '../analysis/check-pipes.js';
import { checkTable } from '../analysis/check-table.js';
import { allExpressions, nodesIn, ownExpressions, type CheckedTable } from '../analysis/checked-table.js';
import { withDependencies } from '../analysis/dependencies.js';
import { keyAttributesInMemory } from '../analysis/scope.js';
import { typeInfo, type TableTypeInfo } from '../analysis/table-types.js';
import { isPulled, pullPipes, type Pipe, type Table } from '../model.js';
import type { PastRun } from './past-run.js';

type Nodes = ReturnType<typeof nodesOf>;

/** What joins a record to the earlier ones that it takes values from: a chain, or the key of `cache`. */
export type Link = Chain | 'cache';

/** What a table's definition says of how its records follow from its inputs, as far as one attribute or all. */
export class Traits {
  readonly checked: CheckedTable;
  readonly type: TableTypeInfo;
  /** Why an expression no longer compiles, as when its sequence has been renamed. */
  readonly problem: string | undefined;
  /** The expressions that what is traced depends on. */
  readonly relevant: readonly CheckedExpression[];
  readonly nodes: Nodes;
  /** One input or set can make several records. */
  readonly multiplies: boolean;
  /** A record can depend on those of other sets, so that none can be computed without all. */
  readonly needsAll: boolean;
  private readonly drawing: ReadonlySet<CheckedExpression>;

  constructor(
    run: PastRun,
    readonly table: Table,
    attributeId?: number,
  ) {
    const checked = checkTable(run.model, table);
    const all = allExpressions(checked);
    this.checked = { ...checked, problems: [] };
    this.type = typeInfo(table);
    this.problem = checked.problems.find(({ excerpt }) => excerpt)?.message;
    const attribute = table.attributes.find(({ id }) => id === attributeId);
    const own = attribute && checked.expressions.get(attribute);
    this.relevant = attributeId === undefined ? all : own ? withDependencies(checked, own) : [];
    this.nodes = nodesIn(this.relevant);
    this.multiplies =
      table.outputMultiplier !== null ||
      table.pipes.some(({ multiplier }) => multiplier) ||
      (table.inputMultiplier !== null && pullPipes(table).length > 0) ||
      (table.type === 'cartesian' && pullPipes(table).length > 1);
    this.needsAll =
      keyAttributesInMemory(table).length > 0 ||
      nodesIn(all).some(({ kind }) => kind === 'cache') ||
      (this.type.formsSets && pullPipes(table).some(takesShare));
    this.drawing = new Set(all.filter(({ root }) => nodesOf(root).some((node) => draws(node, run))));
  }

  /** Whether it would not give the same again: it depends on chance, a sequence, or what was not noted of the run. */
  isUnrepeatable(expression: CheckedExpression | undefined): boolean {
    if (!expression || this.drawing.size === 0) return false;
    return withDependencies(this.checked, expression).some((each) => this.drawing.has(each));
  }

  get hasUnrepeatable(): boolean {
    return this.drawing.size > 0;
  }

  /** The expressions that choose a pipe's records. */
  choosing(pipe: Pipe): CheckedExpression[] {
    const { expressions, calls } = this.checked;
    return [expressions, ...calls.values()].flatMap((each) => ownExpressions(pipe, each));
  }

  /** Whether the pipe could give other records for the same record, were it built again. */
  choosesByChance(pipe: Pipe): boolean {
    const isInBranch = ({ events }: CheckedExpression): boolean =>
      events.some((event) => 'pipeId' in event && event.pipeId === pipe.id && !event.isCertain);
    const deciding = [...this.choosing(pipe), ...(isPulled(pipe) ? [] : this.relevant.filter(isInBranch))];
    return deciding.some((each) => this.isUnrepeatable(each));
  }

  /** Whether the same source could make more or fewer records, were it built again. */
  get multipliesByChance(): boolean {
    const { table, checked } = this;
    const owners = [table, 'inputMultiplier', 'outputMultiplier'] as const;
    return (
      this.multiplies &&
      (owners.some((owner) => this.isUnrepeatable(checked.expressions.get(owner))) ||
        table.pipes.some((pipe) => (pipe.multiplier || isPulled(pipe)) && this.choosesByChance(pipe)))
    );
  }

  isRelevant(pipe: Pipe): boolean {
    const isAlways = isPulled(pipe) || pipe.multiplier || pipe.id === this.table.supersedePipeId;
    return isAlways || this.relevant.some(({ pipeIds }) => pipeIds.includes(pipe.id));
  }

  /** The ways in which a record takes values from those before it. */
  get links(): Link[] {
    const chains = new Set(this.nodes.flatMap((node) => (node.kind === 'previous' ? node.of : [])));
    return [...chains, ...(this.readsCache && !this.hasTangledCache ? ['cache' as const] : [])];
  }

  /** Those that may join it to records of other sets. */
  get linksAcrossSets(): Link[] {
    return this.links.filter((link) => link !== '_cache');
  }

  /** It takes values through calls of `cache` that may feed each other, or a chain, so no one key names the givers. */
  get hasTangledCache(): boolean {
    const tangles = (node: Nodes[number]): boolean =>
      node.kind === 'previous' || (node.kind === 'cache' && node.isShared);
    return this.readsCache && nodesIn(allExpressions(this.checked)).some(tangles);
  }

  get carries(): boolean {
    return this.links.length > 0;
  }

  /** A call that never reads the old value only stores one. */
  private get readsCache(): boolean {
    return this.nodes.some(
      (call) =>
        call.kind === 'cache' &&
        (call.last === null || nodesOf(call).some((node) => node.kind === 'variable' && node.key === call.variable)),
    );
  }

  /** How many of its set's records on a pull pipe go into a record. */
  reach(pipe: Pipe): 'own' | 'soFar' | 'set' {
    const { table, type, nodes } = this;
    if (!type.formsSets) return 'own';
    const readsSet = nodes.some(
      (node) =>
        node.kind === 'setCount' ||
        (node.kind === 'key' && hasTolerance(table)) ||
        (node.kind === 'records' && node.pipeIds.includes(pipe.id) && !pipe.multiplier) ||
        (node.kind === 'pipeList' && node.sources.some(({ pipeId }) => pipeId === pipe.id)),
    );
    if (readsSet || (type.merges && !pipe.multiplier)) return 'set';
    const counts = nodes.some((node) => node.kind === 'internal' && /itemNumber$/i.test(node.internal));
    return counts ? 'soFar' : 'own';
  }

  /** Some look-up may be evaluated inside a function: in a loop, or in what is carried from record to record. */
  get hasFunctions(): boolean {
    const isFunction = ({ kind }: Nodes[number]): boolean => ['loop', 'cache', 'previous'].includes(kind);
    return !this.table.pipes.every(isPulled) && nodesIn(allExpressions(this.checked)).some(isFunction);
  }
}

/** A Percent is a share of all the pipe's records. */
export function takesShare({ aggregates }: Pipe): boolean {
  return aggregates.some((each) => each.function === 'percent');
}

function draws(node: Nodes[number], { startedAt }: PastRun): boolean {
  if (node.kind === 'call') return node.name === 'random' || (!startedAt && ['now', 'today'].includes(node.name));
  return node.kind === 'sequence' || ('internal' in node && /^_user\.(?!name)/.test(node.internal));
}
