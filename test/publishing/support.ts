import { PublishingService } from '../../src/publishing/publishing.service.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { testHistory } from '../history/support.js';

export async function testPublishing() {
  const history = await testHistory();
  const { context, services, modelFiles, pool, table, jobs } = history;
  const publishing = services.get(PublishingService);
  const rows = async (text: string, ...values: unknown[]) => (await pool.query(text, values)).rows;
  const oldValues = async (name: string) => publishing.oldValues(context, (await table(name)).id);

  return {
    ...history,
    publishing,
    rows,
    oldValues,
    /** As `apply --allow-data-loss`. */
    force: (...tables: object[]) =>
      modelFiles.apply(context, JSON.stringify({ millrace: 1, tables }), 'model.json', { allowDataLoss: true }),
    /** Restores the table's newest old values. */
    putBack: async (name: string, confirmed?) => publishing.restore(context, (await oldValues(name))[0].id, confirmed),
    drop: async (name: string, confirmed: 'any' | string[] = 'any') =>
      services.get(ObjectsService).remove(context, (await table(name)).id, confirmed),
    undelete: async (name: string) => {
      const deleted = await publishing.deletedTables(context);
      return publishing.restore(context, deleted.find(({ definition }) => definition.name === name)!.id);
    },
    /** What a worker would do with the queued publishing. */
    async work() {
      for (const { id } of await rows("select id from millrace.activity where status = 'queued' order by id"))
        await jobs.activity(id, new AbortController().signal);
    },
    /** Runs the system task as if everything that was set aside had been so for this many days. */
    async systemTask(days = 0) {
      await rows('update millrace.temp_table set time = time - make_interval(days => $1)', days);
      return history.retention.system(context);
    },
  };
}
