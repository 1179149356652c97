import { ChangesService } from '../../src/changes/changes.service.js';
import type { RunRequest } from '../../src/engine/runs/request.js';
import { testEngine } from '../support/engine.js';

export const number = (name, expression) => ({ name, type: 'integer', expression });

/** A table that copies N. `pipe` adds to its pipe, and `more` to the table. */
export const copy = (name, from, pipe = {}, more = {}) => ({
  name,
  pipes: [{ from, ...pipe }],
  attributes: [number('N', 'in.N')],
  ...more,
});

/** The tables that gained a recordset, by a run's log. */
export const built = (log) => log.flatMap((line) => /^(\w+): \d/.exec(line)?.[1] ?? []);

export async function runsEngine() {
  const engine = await testEngine();
  const { context, runs, table } = engine;

  async function run(name: string, request: Partial<RunRequest> = {}, signal?: AbortSignal) {
    const log: string[] = [];
    const tableId = (await table(name)).id;
    await runs.run(context, { tableId, force: false, ...request }, { signal, onLog: (_level, line) => log.push(line) });
    return log;
  }

  /** Of N, in order of size. */
  const numbers = async (name: string, range?: 'all') =>
    (await engine.values(name, 'N', { range })).map(Number).sort((a, b) => a - b);

  const changes = new ChangesService(engine.models);
  const change = async (name: string, action, from?: number, to?: number) =>
    changes.change(context, (await table(name)).id, {
      action,
      where: from === undefined ? [] : [['N', `${from}`]],
      set: to === undefined ? [] : [['N', `${to}`]],
    });

  return {
    ...engine,
    run,
    numbers,
    changes,
    /** An import for each text, of one number on each line. */
    feed: async (name: string, ...files: (string | number)[]) => {
      for (const file of files) await engine.load(name, `N\n${file}\n`);
    },
    insert: (name: string, value: number) => change(name, 'insert', undefined, value),
    update: (name: string, from: number, to: number) => change(name, 'update', from, to),
    remove: (name: string, value: number) => change(name, 'delete', value),
  };
}
