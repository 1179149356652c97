import { identityOf, present, type Draw, type Graph, type GraphEdge, type GraphNode } from '../diagram/graph.js';
import type { Picture } from '../diagram/picture.js';
import { tableStates, type TableState } from '../diagram/states.js';
import type { Activity } from '../engine/activity/activity.entity.js';
import type { StepStatus } from '../engine/activity/step.entity.js';
import { isExporter } from '../engine/exporting/exporter.js';
import { isComputed } from '../engine/model.js';
import { findStale, type Stale } from '../engine/runs/staleness.js';
import { tableWithId, type Definitions, type PipeDefinition, type TableDefinition } from '../model/definitions.js';
import { typeOfTable } from '../model/object-types.js';
import { PIPE_TYPES } from '../pipe/pipe.declaration.js';
import type { Context } from '../platform/context.js';
import { counted } from '../platform/wording.js';
import { fieldsOf } from '../property-tab/declaration.js';
import { runsThrough, type Runs } from './runs.js';

export interface Watching {
  readonly runId?: number;
  /** Leaves out which tables are out of date. */
  readonly quick?: boolean;
}

interface Badge {
  readonly text: string;
  readonly tone?: string;
  readonly icon?: string;
  readonly why?: string;
  readonly tab?: string;
  readonly address?: string;
}

const UNDER_WAY: Partial<Record<StepStatus, Badge>> = {
  waiting: { text: 'Waiting', icon: 'clock' },
  running: { text: 'Running', tone: 'info' },
};

export async function analysisGraph(
  context: Context,
  model: Definitions,
  { tables }: Picture,
  { runId, quick }: Watching,
  draw: Draw,
): Promise<Graph> {
  const shown = new Set(tables.map(({ id }) => id));
  // The runs come first, so that the counts beside a finished one are never older than it.
  const runs = await runsThrough(context.db, [...shown], runId);
  const states = await tableStates(context, model, tables);
  const stale = quick ? new Map<number, Stale>() : await findStale(context.db, model, tables);
  const stateOf = ({ id }: TableDefinition): TableState => states.get(id) as TableState;
  return {
    nodes: tables.map((table) => {
      const unseen = new Set(table.pipes.map(({ sourceId }) => sourceId).filter((id) => !shown.has(id))).size;
      return nodeOf(table, { ...stateOf(table), unseen, stale: stale.get(table.id) }, runs, draw);
    }),
    edges: tables.flatMap((table) =>
      table.pipes
        .filter(({ sourceId }) => shown.has(sourceId))
        .map((pipe) => edgeOf(pipe, [tableWithId(model, pipe.sourceId), table], stateOf(table), runs, draw)),
    ),
    run: runs.run ? runOf(runs.run, draw) : undefined,
  };
}

function nodeOf(
  table: TableDefinition,
  state: TableState & { unseen: number; stale?: Stale },
  runs: Runs,
  draw: Draw,
): GraphNode {
  const { id, name, enabled, static: isStatic } = table;
  const { records, unseen } = state;
  const { kind, icon } = identityOf(table);
  const step = runs.steps.get(id);
  const badge = UNDER_WAY[step ?? 'complete'] ?? badgeOf(table, state, runs.failures.get(id));
  const isPlain = table.kind === 'table';
  const amount = amountOf(table, state);
  const canRun = isPlain ? isComputed(table) && records !== null : !table.holdsFiles;
  const canFeed = !isExporter(table) || records !== null;
  const hasStatic = fieldsOf(typeOfTable(table).declaration).some(({ property }) => property === 'static');
  const beyond = unseen > 0 && `${counted(unseen, 'input')} not shown`;
  return {
    ...{ id, name, isStatic, address: typeOfTable(table).address?.(table) },
    remark: badge?.why ?? null,
    label: present(name, kind, amount, isStatic && 'Static', badge?.text, beyond).join(', '),
    look: present(
      isPlain && isComputed(table) ? 'computed' : isPlain || table.holdsFiles ? 'stored' : 'outside',
      !enabled && 'disabled',
      badge?.tone === 'error' && 'faulty',
      step,
    ).join(' '),
    actions: present(
      canRun && 'run',
      hasStatic && (canRun || isStatic) && 'static',
      (records !== null || Boolean(table.collects)) && 'data',
      records !== null && 'recordsets',
      'properties',
      canFeed && 'connect',
      unseen > 0 && 'neighbours',
      'remove',
    ),
    html: draw('diagram/analysis-node', {
      name,
      kind,
      icon,
      amount,
      isStatic,
      badge,
      unseen,
      beyond,
      canFeed,
      isDone: step === 'complete',
    }),
  };
}

function amountOf(
  { collects, exports }: TableDefinition,
  { records, stale }: TableState & { stale?: Stale },
): string | false {
  if (records === null) return collects ? 'Read by a run' : exports ? 'Sent by a run' : 'In Memory';
  return (records > 0 || stale?.hasRun !== false) && counted(records, 'record');
}

function badgeOf(
  { id, enabled }: TableDefinition,
  { problems, stale }: TableState & { stale?: Stale },
  failedRunId?: number,
): Badge | undefined {
  const [first] = problems;
  if (first) {
    const tab = `/tabs/object/${first.objectId}?field=${first.property}`;
    return {
      text: counted(problems.length, 'error'),
      tone: 'error',
      icon: 'circle-alert',
      why: first.message,
      tab: problems.length > 1 ? `/tabs/object/${id}` : tab,
    };
  }
  if (!enabled) return { text: 'Disabled' };
  if (failedRunId)
    return {
      text: 'Failed',
      tone: 'error',
      icon: 'circle-x',
      why: 'Its last run failed.',
      address: `/console/${failedRunId}`,
    };
  if (!stale) return undefined;
  return stale.hasRun ? { text: 'Out of date', tone: 'warning', why: stale.reason } : { text: 'Not run yet' };
}

function edgeOf(
  pipe: PipeDefinition,
  [source, target]: [TableDefinition, TableDefinition],
  { problems }: TableState,
  runs: Runs,
  draw: Draw,
): GraphEdge {
  const { id, name, type, enabled, static: isStatic } = pipe;
  const problem = problems.find(({ objectId }) => objectId === id)?.message;
  const label = present(
    `${PIPE_TYPES[type].label} pipe ${name} from ${source.name} to ${target.name}`,
    isStatic && 'Static',
    !enabled && 'Disabled',
    problem,
  ).join(', ');
  return {
    ...{ id, name, label, isStatic, from: source.id, to: target.id, isLight: type === 'lookup' },
    look: present(
      type,
      !enabled && 'disabled',
      problem && 'faulty',
      enabled && runs.steps.get(target.id) === 'running' && 'running',
    ).join(' '),
    actions: ['static', 'properties', 'delete'],
    html: draw('diagram/edge', { name, label, isStatic, problem }),
  };
}

function runOf(run: Activity, draw: Draw): Graph['run'] {
  const { id, progress, startedAt, finishedAt } = run;
  const milliseconds = startedAt && finishedAt && finishedAt.getTime() - startedAt.getTime();
  return { id, progress, isGoing: !finishedAt, html: draw('diagram/run', { ...run, milliseconds }) };
}
