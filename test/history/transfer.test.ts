import { expect, test } from 'vitest';
import { transfer } from '../../src/engine/transfer/transfer.js';
import { refusal } from '../support/engine.js';
import { CODE, RATE, RATES, testHistory, total } from './support.js';

const { apply, load, run, update, lines, ids, recordsets, restore, table, context, models, strays } =
  await testHistory();

async function send(from: string, to: string, move = false, options = {}) {
  const [tableId, targetId] = [(await table(from)).id, (await table(to)).id];
  return transfer(context, models.source, { tableId, targetId, recordsetId: (await ids(from))[0], move }, options);
}

test('a copy takes the corrected records, by attribute name, and a preview changes nothing', async () => {
  await load('Source', RATES);
  await update('Source', { Code: 'A' }, { Rate: 11 });
  const attributes = [{ name: 'rate', type: 'decimal' }, CODE, { name: 'Unit', type: 'string', default: '"kg"' }];
  await apply({ name: 'Wider', auditManualChanges: false, attributes });
  const { digest, records } = await send('Source', 'Wider', false, { preview: true });
  expect([records, await ids('Wider')]).toEqual([2, []]);
  await send('Source', 'Wider', false, { previewed: digest });
  expect([await lines('Wider', 'Code,rate,Unit'), await lines('Source', 'Rate')]).toEqual(['A:11:kg B:20:kg', '11 20']);
  await apply({ name: 'Edited', attributes: [CODE, RATE] });
  await send('Source', 'Edited');
  await update('Edited', { Code: 'B' }, { Rate: 21 });
  expect((await send('Source', 'Edited', false, { preview: true })).warning).toContain('1 manual change');
});

test('what would be lost, cut or refused is named, and nothing moves', async () => {
  await load('Odd', 'Code,Rate,Extra\nlong,1.5,x\nB,2,\nB,3,\n');
  const [rate, extra] = [
    { name: 'Rate', type: 'decimal' },
    { name: 'Extra', type: 'string' },
  ];
  await apply(
    { name: 'Narrow', attributes: [{ ...CODE, length: 2 }, RATE] },
    { name: 'Unique', attributes: [{ ...CODE, primaryKey: true }, rate, extra] },
    { name: 'Strict', attributes: [CODE, rate, { ...extra, mandatory: true }] },
  );
  expect(await refusal(send('Odd', 'Narrow', true))).toMatch(
    /Code, such as "long"[^]*Rate, such as "1.5"[^]*Extra.*lost/,
  );
  expect(await refusal(send('Odd', 'Unique', true))).toMatch(/primary key.*"B"/);
  expect(await refusal(send('Odd', 'Strict', true))).toContain('Record 2: Extra is mandatory');
  expect([await lines('Odd', 'Code'), await strays()]).toEqual(['long B B', []]);
});

test('a move leaves its readers out of date, and is not restored into both tables', async () => {
  await load('Wrong', RATES);
  await apply(total('WrongTotal', 'Wrong'), { name: 'Proper', attributes: [CODE, RATE] });
  await run('WrongTotal');
  await send('Wrong', 'Proper', true);
  expect([await lines('Wrong', 'Code'), await lines('Proper', 'Code')]).toEqual(['', 'A B']);
  expect((await recordsets('WrongTotal'))[0].outOfDate).toContain('moved');
  expect(await refusal(restore('Wrong'))).toContain('no rollback');
});
