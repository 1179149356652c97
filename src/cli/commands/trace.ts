import { MOST_DEPTH } from '../../engine/trace/tree.js';
import { traceAsJson } from '../../trace/as-json.js';
import { traceAsText } from '../../trace/as-text.js';
import { unfold, type TraceNode } from '../../trace/nodes.js';
import { TraceService } from '../../trace/trace.service.js';
import { withApplication } from '../application.js';
import { print, say } from '../terminal.js';
import { pairsOf } from './changes.js';

const LISTED = { json: 100_000, text: 20 };

interface TraceOptions {
  readonly where: readonly string[];
  readonly attribute?: string;
  readonly recordset?: number;
  readonly all?: boolean;
  readonly depth?: number;
  readonly limit?: number;
  readonly json?: boolean;
}

export function trace(name: string, options: TraceOptions): Promise<void> {
  const { where, attribute, recordset, all, json, limit = LISTED[json ? 'json' : 'text'] } = options;
  const depth = Math.min(options.depth ?? MOST_DEPTH, MOST_DEPTH);
  return withApplication(async ({ services, context, table }) => {
    const [traces, target] = [services.get(TraceService), await table(name)];
    const range = recordset ? { recordsetId: recordset } : all ? 'all' : undefined;
    const address = await traces.find(context, target.id, pairsOf(target, where), range);
    const { model, tree } = await traces.tree(context, address, { attribute, depth, limit });
    const root = unfold(tree, depth);
    if (json) process.stdout.write(`${traceAsJson(root, model.system.timeZone)}\n`);
    else print(traceAsText(root, model.system));
    if (json && !options.depth && !options.limit && isCut(root))
      say('warning: the trace is too large to give whole. "pipes" and "unopened" say where it stops.');
  });
}

function isCut({ record, step, pipes, inputs, before }: TraceNode): boolean {
  const isPaged = pipes.some(({ total, records, line }) => !line && (total ?? 0) > records.length);
  return (record !== undefined && !step) || isPaged || [...inputs, ...(before ? [before] : [])].some(isCut);
}
