import { ChangesService } from '../../src/changes/changes.service.js';
import type { testEngine } from '../support/engine.js';

type Cells = Record<string, string | number>;

const pairs = (cells: Cells) => Object.entries(cells).map(([name, value]) => [name, String(value)] as const);

/** Manual changes as the command line makes them. Empty text stands for null. */
export function changing({ context, services, table }: Awaited<ReturnType<typeof testEngine>>) {
  const changes = services.get(ChangesService);
  const change = async (
    name: string,
    action: 'insert' | 'update' | 'delete',
    where: Cells,
    set: Cells,
    note?: string,
  ) => changes.change(context, (await table(name)).id, { action, where: pairs(where), set: pairs(set), note });
  return {
    changes,
    insert: (name: string, set: Cells) => change(name, 'insert', {}, set),
    update: (name: string, where: Cells, set: Cells, note?: string) => change(name, 'update', where, set, note),
    remove: (name: string, where: Cells) => change(name, 'delete', where, {}),
  };
}
