import { expect, test } from 'vitest';
import { ObjectsService } from '../../src/model/objects.service.js';
import { PublishingService } from '../../src/publishing/publishing.service.js';
import { changing } from '../changes/support.js';
import { testFiles } from '../files/support.js';

const { engine, fileTable, upload, fetchAs, stored, systemTask } = await testFiles();
const { context, services, pool } = engine;
const [objects, publishing] = [services.get(ObjectsService), services.get(PublishingService)];

test("a deleted file table's files stay until it expires, and a File attribute comes back leading to them", async () => {
  const id = await fileTable('Scans', { databaseView: 'v_scans' });
  const { uid, url } = await upload(id, 'a.txt', 'kept');
  await engine.apply({
    name: 'Claims',
    attributes: [{ name: 'Ref' }, { name: 'Scan', type: 'file', fileTable: 'Scans' }],
  });
  await changing(engine).insert('Claims', { Scan: uid });
  const claims = await engine.table('Claims');
  await objects.remove(context, claims.attributes[1].id, 'any');
  await objects.remove(context, id, 'any');
  await systemTask();
  const download = () => fetchAs(new URL(url, 'http://localhost').pathname);
  expect([(await download()).status, stored('Scans').length]).toEqual([404, 1]);

  await publishing.restore(context, (await publishing.deletedTables(context))[0].id);
  await publishing.restore(context, (await publishing.oldValues(context, claims.id))[0].id);
  expect((await engine.table('Claims')).attributes).toEqual(claims.attributes);
  expect([await engine.values('Claims', 'Scan'), await (await download()).text()]).toEqual([[String(uid)], 'kept']);
  await upload(id, 'b.txt', 'new');
  expect((await pool.query('select "Original File Name" as name from v_scans order by 1')).rows).toEqual([
    { name: 'a.txt' },
    { name: 'b.txt' },
  ]);

  await objects.remove(context, claims.id, 'any');
  await objects.remove(context, id, 'any');
  await pool.query("update millrace.temp_table set time = time - interval '14 days'");
  await systemTask();
  expect(stored('Scans')).toEqual([]);
});
