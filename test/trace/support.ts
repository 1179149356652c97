import { ChangesService } from '../../src/changes/changes.service.js';
import { traceAsJson } from '../../src/trace/as-json.js';
import { traceAsText } from '../../src/trace/as-text.js';
import { unfold } from '../../src/trace/nodes.js';
import { TraceService, type TreeRequest } from '../../src/trace/trace.service.js';
import { testCollectors } from '../collectors/support.js';

export const leaves = (node) => (node.inputs.length > 0 ? node.inputs.flatMap(leaves) : [node]);

/** Each input's pipe, with its value of the attribute. */
export const inputsOf = (node, attribute = 'Id') =>
  node.inputs.map(({ pipe, record }) => `${pipe} ${record[attribute]}`);

export async function testTraces() {
  const engine = await testCollectors();
  const { services, context, idOf } = engine;
  const traces = services.get(TraceService);

  async function nodes(name: string, where: object, request: Partial<TreeRequest> = {}, who = context) {
    const address = await traces.find(who, await idOf(name), Object.entries(where));
    const { depth = 20 } = request;
    return unfold((await traces.tree(who, address, { depth, limit: 1000, ...request })).tree, depth);
  }

  /** As `millrace trace --json` gives it. */
  const trace = async (...args: Parameters<typeof nodes>) => JSON.parse(traceAsJson(await nodes(...args), 'UTC'));
  const text = async (...args: Parameters<typeof nodes>) =>
    traceAsText(await nodes(...args), (await engine.models.current(context)).system);

  const change = async (name: string, action: 'insert' | 'update' | 'delete', where: object, set = {}, note?: string) =>
    services
      .get(ChangesService)
      .change(context, await idOf(name), { action, where: Object.entries(where), set: Object.entries(set), note });

  return { ...engine, traces, trace, text, change };
}
