import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tokenOf } from '../../src/engine/publishing/consent.js';
import { publicationOf } from '../../src/engine/publishing/status.js';
import { pin } from '../../src/engine/storage/pin.js';
import { DataLossError } from '../../src/model/data-loss.js';
import { tableNamed, withTable } from '../../src/model/definitions.js';
import { PlansService } from '../../src/model-file/plans.service.js';
import { refusal } from '../support/engine.js';
import { testPublishing } from './support.js';

const engine = await testPublishing();
const { context, db, apply, force, load, lines, table, run, update, insert, undo, rows } = engine;
const { putBack, oldValues, drop, undelete, work, systemTask, expectSound, strays } = engine;

const STOCK = 'Sku,Qty\na,3\nb,lots\nc,007\nd,\n';
const AS_LOADED = 'a:3 b:lots c:007 d:';

function stock(name: string, qty: object | null = {}, more = {}) {
  const attributes = [{ name: 'Sku' }, ...(qty ? [{ name: 'Qty', ...qty }] : []), { name: 'Note' }];
  return { name, attributes, ...more };
}

async function stocked(name: string, more = {}) {
  await apply(stock(name, {}, more));
  await load(name, STOCK.replaceAll('\n', ',\n').replace('Qty,', 'Qty,Note'));
  return () => lines(name, 'Sku,Qty');
}

async function lossesOf(change: Promise<unknown>) {
  const error = await change.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(DataLossError);
  return (error as DataLossError).losses;
}

/** As its tab does, which leaves publishing to a worker. */
function retype(name: string, values: object, confirmed: string[] = []) {
  return engine.models.change(context, {
    publish: 'later',
    confirmed,
    edit: async (model) => {
      const old = tableNamed(model, name);
      const attributes = old.attributes.map((each) => (each.name === 'Qty' ? { ...each, ...values } : each));
      return { model: withTable(model, { ...old, attributes }) };
    },
  });
}

describe.each(['database', 'partitioned'])('in %s storage', (storageType) => {
  const more = { storageType };

  test('a change of type is undone exactly, also in history and in later versions that kept the value', async () => {
    const name = `Retyped ${storageType}`;
    const held = await stocked(name, more);
    await update(name, { Sku: 'a' }, { Qty: '4.0' });
    await force(stock(name, { type: 'integer' }, more));
    expect(await held()).toBe('a:4 b: c: d:');
    await update(name, { Sku: 'b' }, { Note: 'one' });
    await update(name, { Sku: 'b' }, { Note: 'two' });
    await update(name, { Sku: 'c' }, { Qty: 9 });
    await update(name, { Sku: 'c' }, { Qty: '' });
    await insert(name, { Sku: 'e', Qty: 5 });
    expect((await putBack(name)).message).toBe('Restored 2 values of Qty.');
    expect(await held()).toBe('a:4.0 b:lots c: d: e:5');
    await undo(name, { last: 6 });
    expect(await held()).toBe(AS_LOADED);
    expect(await oldValues(name)).toEqual([]);
    await expectSound(name);
  });

  test('a deleted attribute comes back in its place, also in rolled-back records', async () => {
    const name = `Shorn ${storageType}`;
    const held = await stocked(name, more);
    await undo(name, { last: 1 });
    await force(stock(name, null, more));
    await putBack(name);
    await engine.restore(name);
    expect(await held()).toBe(AS_LOADED);
    expect((await table(name)).attributes.slice(0, 3).map((each) => each.name)).toEqual(['Sku', 'Qty', 'Note']);
  });

  test('a value that was overwritten in place since stays', async () => {
    const [name, unaudited] = [`Overwritten ${storageType}`, { ...more, auditManualChanges: false }];
    const held = await stocked(name, unaudited);
    await force(stock(name, { length: 1 }, unaudited));
    await update(name, { Sku: 'b' }, { Qty: 8 });
    await putBack(name);
    expect(await held()).toBe('a:3 b:8 c:007 d:');
  });
});

test('any text survives any narrowing and its restore', async () => {
  const text = fc.oneof(
    fc.stringMatching(/^-?[0-9]{1,21}(\.[0-9]{1,4})?$/),
    fc.constantFrom('TRUE', '0', '-0', '2026-02-30', '2026-03-01', '2026-03-01T10:00+01:00', '1e3', 'é😀'),
  );
  const texts = ['x', ...fc.sample(text, { seed: 7, numRuns: 200 })];
  await apply(stock('Any', {}, { storageType: 'partitioned' }));
  await load('Any', `Sku,Qty,Note\n${texts.map((each) => `s,${each},`).join('\n')}\n`);
  for (const narrower of [
    ...['integer', 'decimal', 'float', 'date', 'datetime', 'trueFalse'].map((type) => ({ type })),
    { type: 'integer', precision: 5 },
    { type: 'decimal', significantFigures: 6, decimalPlaces: 2 },
    { length: 3 },
  ]) {
    await force(stock('Any', narrower, { storageType: 'partitioned' }));
    const blanks = (await engine.values('Any', 'Qty')).filter((value) => value === null);
    expect(blanks).toHaveLength((await oldValues('Any'))[0].lost);
    await putBack('Any');
    expect(await engine.values('Any', 'Qty'), JSON.stringify(narrower)).toEqual(texts);
  }
});

describe('confirmation', () => {
  test('is asked with the count, examples and what depends on it, and covers that change alone', async () => {
    const held = await stocked('Asked', { databaseView: 'v_asked' });
    await apply({ name: 'User', pipes: [{ from: 'Asked' }], attributes: [{ name: 'Q', expression: 'in.Qty' }] });
    const [loss] = await lossesOf(retype('Asked', { length: 3 }));
    expect(loss).toMatchObject({
      place: 'Asked, attribute Qty',
      message: 'This change would lose 1 stored value, such as "lots".',
      dependants: ['the Database View v_asked', 'User, attribute Q'],
    });
    await lossesOf(retype('Asked', { length: 2 }, [tokenOf({ ...loss, count: 9 })]));
    await insert('Asked', { Sku: 'e', Qty: 'more' });
    const [grown] = await lossesOf(retype('Asked', { length: 3 }, [tokenOf(loss)]));
    await run('User');
    await retype('Asked', { length: 3 }, [tokenOf(grown)]);
    expect(await held()).toBe(`${AS_LOADED} e:more`);
    await work();
    expect(await held()).toBe('a:3 b: c:007 d: e:');
    const audited = await rows("select summary from millrace.audit_entry where summary like 'Confirmed%Asked%'");
    expect(audited).toEqual([{ summary: 'Confirmed the loss of 2 values of Asked, attribute Qty' }]);
  });

  test('does not cover what arrives before the worker: that fails, and can be confirmed again', async () => {
    const held = await stocked('Raced', { defaultDataRange: 'all' });
    const blocked = await engine.hold('Raced');
    const importing = load('Raced', 'Sku,Qty,Note\ne,late,\n');
    await blocked.reached();
    const [loss] = await lossesOf(retype('Raced', { length: 3 }));
    await retype('Raced', { length: 3 }, [tokenOf(loss)]);
    await blocked.release();
    await importing;
    await work();
    const { id } = await table('Raced');
    expect((await publicationOf(db, await table('Raced'))).problem.message).toMatch(/2 stored values.*more than was/);
    expect((await engine.lastActivity('publish')).status).toBe('failed');
    const [again] = await lossesOf(engine.publishing.publishAgain(context, id));
    await engine.publishing.publishAgain(context, id, [tokenOf(again)]);
    await work();
    await putBack('Raced');
    expect(await held()).toBe(`${AS_LOADED} e:late`);
  });

  test('ends with the change that it was given for', async () => {
    await stocked('Undone');
    const [loss] = await lossesOf(retype('Undone', { length: 3 }));
    await retype('Undone', { length: 3 }, [tokenOf(loss)]);
    await retype('Undone', { length: null });
    await work();
    expect(await lines('Undone', 'Sku,Qty')).toBe(AS_LOADED);
    await lossesOf(retype('Undone', { length: 3 }));
  });

  test("of a model file's plan is refused once the loss has grown", async () => {
    await stocked('Planned');
    const plans = new PlansService(engine.models, engine.modelFiles);
    const file = { name: 'model.json', text: JSON.stringify({ millrace: 1, tables: [stock('Planned', null)] }) };
    const plan = await plans.plan(context, file);
    expect([plan.losses.map(({ count }) => count), await oldValues('Planned')]).toEqual([[3], []]);
    await insert('Planned', { Sku: 'e', Qty: 1 });
    expect(await refusal(plans.apply(context, file, plan.digest))).toContain('nothing was applied');
    await plans.apply(context, file, (await plans.plan(context, file)).digest);
    expect(await oldValues('Planned')).toMatchObject([{ name: 'Qty', kind: 'attribute', lost: 4 }]);
  });

  test('cannot take the primary key from an active record, nor let a rollback bring one back without it', async () => {
    const keyed = (type) => ({ name: 'Keyed', attributes: [{ name: 'K', type, primaryKey: true }] });
    await apply(keyed('string'));
    await load('Keyed', 'K\n1\nx\n');
    expect(await refusal(force(keyed('integer')))).toContain('It is the primary key');
    await update('Keyed', { K: 'x' }, { K: 2 });
    await force(keyed('integer'));
    expect(await refusal(undo('Keyed', { last: 1 }))).toContain('a record has no value for it');
    await putBack('Keyed');
    await undo('Keyed', { last: 1 });
    expect(await lines('Keyed', 'K')).toBe('1 x');
  });
});

test('changes are undone newest first, and a restore that would itself lose values asks', async () => {
  const held = await stocked('Twice');
  await force(stock('Twice', { length: 3 }));
  await force(stock('Twice', { type: 'integer' }));
  const older = (await oldValues('Twice'))[1];
  expect(await refusal(engine.publishing.restore(context, older.id))).toContain('Restore those first');
  await insert('Twice', { Sku: 'e', Qty: 12345 });
  const [loss] = await lossesOf(putBack('Twice'));
  await putBack('Twice', [tokenOf(loss)]);
  expect(await held()).toBe('a:3 b: c:007 d: e:');
  expect(await oldValues('Twice')).toMatchObject([{ type: 'Integer' }, { type: 'String' }]);
});

test('a loss and its restore each put the tables that read it out of date', async () => {
  await stocked('Source');
  const reader = (name, from) => ({ name, pipes: [{ from }], attributes: [{ name: 'Qty', expression: 'in.Qty' }] });
  await apply(reader('Middle', 'Source'), reader('End', 'Middle'));
  const ran = () => run('End').then(() => lines('End', 'Qty'));
  await ran();
  await force(stock('Source', { length: 1 }));
  expect(await ran()).toBe('3   ');
  await putBack('Source');
  expect(await ran()).toBe('3 lots 007 ');
});

describe('Kept values', () => {
  const noted = (name, comment: object | null, key = {}) => ({
    name,
    attributes: [{ name: 'K', primaryKey: true, ...key }, ...(comment ? [{ name: 'C', kept: true, ...comment }] : [])],
  });

  async function commented(name: string) {
    await apply(noted(name, {}));
    await load(name, 'K\n1\n2\n');
    await update(name, { K: 1 }, { C: 'long text' });
    await update(name, { K: 2 }, { C: '7' });
    await load(name, 'K\n3\n');
  }

  test.each([{ length: 2 }, { type: 'integer' }, null])('that %j loses are not carried, until restored', async (to) => {
    const name = `Kept ${JSON.stringify(to)}`;
    await commented(name);
    await force(noted(name, to));
    await load(name, 'K\n1\n2\n4\n');
    if (to) expect(await lines(name, 'K,C')).toBe('1: 2:7 4:');
    await putBack(name);
    expect(await lines(name, 'K,C')).toBe('1:long text 2:7 4:');
    await load(name, 'K\n2\n1\n');
    expect(await lines(name, 'K,C')).toBe('2:7 1:long text');
  });

  test('of absent keys follow a change of the key type, and count as a loss when no record has them', async () => {
    await commented('Rekeyed');
    const pruned = (comment) => ({
      ...noted('Rekeyed', comment, { type: 'integer' }),
      retention: { keepRecordsets: 1 },
    });
    await apply(pruned({}));
    await engine.prune('Rekeyed');
    expect(await refusal(apply(pruned({ length: 2 })))).toContain('1 stored value, such as "long text"');
    await load('Rekeyed', 'K\n1\n');
    expect(await lines('Rekeyed', 'K,C')).toBe('1:long text');
  });
});

describe('a deleted table', () => {
  test('is asked about, and comes back with its history, under another name if its own is taken', async () => {
    await stocked('Gone');
    await update('Gone', { Sku: 'a' }, { Qty: 4 });
    const [loss] = await lossesOf(drop('Gone', []));
    expect(loss.message).toBe('Deleting it would lose 5 stored records, such as "a, 3" and "b, lots".');
    const before = await table('Gone');
    await drop('Gone', [tokenOf(loss)]);
    expect(await refusal(pin(db, before.id, 'all'))).toContain('has been deleted');
    await apply({ name: 'Gone' });
    expect((await undelete('Gone')).message).toContain('it is now Gone (restored)');
    expect((await table('Gone (restored)')).attributes).toEqual(before.attributes);
    await undo('Gone (restored)', { last: 1 });
    expect(await lines('Gone (restored)', 'Sku,Qty')).toBe(AS_LOADED);
  });

  test("is left out of others' rollbacks, and comes back without what it can no longer refer to", async () => {
    await stocked('Upper');
    const pipes = [{ from: 'Upper', sort: ['Qty'] }];
    await apply({ name: 'Lower', pipes, attributes: [{ name: 'S', expression: 'in.Sku' }] });
    await run('Lower');
    await drop('Lower');
    await undo('Upper', { all: true }, { downstream: true });
    await force(stock('Upper', null));
    await drop('Upper');
    expect(await refusal(undelete('Lower'))).toContain('Upper, which has been deleted. Restore that first');
    await undelete('Upper');
    expect((await undelete('Lower')).message).toContain('It lacks the pipe in');
    expect((await engine.values('Lower', 'S')).toSorted()).toEqual(['a', 'b', 'c', 'd']);
  });
});

test('a restored table rejoins its diagrams, where it stood', async () => {
  const analysisModels = [{ name: 'Flow', tables: ['Drawn'], positions: { Drawn: '320, 96' } }];
  const file = JSON.stringify({ millrace: 1, tables: [{ name: 'Drawn' }], analysisModels });
  await engine.modelFiles.apply(context, file, 'model.json');
  await drop('Drawn');
  await undelete('Drawn');
  expect(await engine.modelFiles.apply(context, file, 'model.json')).toEqual([]);
});

test('a Database View that was dropped by hand comes back with a file that changes nothing', async () => {
  const viewed = { name: 'Viewed', databaseView: 'v_viewed', attributes: [{ name: 'Sku' }] };
  await apply(viewed);
  await load('Viewed', 'Sku\na\n');
  await rows('drop view public.v_viewed');
  await apply(viewed);
  expect(await rows('select "Sku" from public.v_viewed')).toEqual([{ Sku: 'a' }]);
});

test('two attributes swap names once, however often the file is applied', async () => {
  await load('Swapped', 'First,Last\nLovelace,Ada\n');
  const attributes = [
    { name: 'First', renamedFrom: 'Last' },
    { name: 'Last', renamedFrom: 'First' },
  ];
  for (let time = 0; time < 2; time++) {
    await apply({ name: 'Swapped', attributes });
    expect(await engine.values('Swapped', 'First')).toEqual(['Ada']);
  }
});

test('a UID that a computed table lists is the generated one', async () => {
  const attributes = [
    { name: 'UID', type: 'integer', primaryKey: true },
    { name: 'N', expression: '_inputMultiplier' },
  ];
  await apply({ name: 'Numbered', inputMultiplier: '[7, 8]', attributes });
  await run('Numbered');
  expect(await engine.values('Numbered', 'UID')).toEqual(['1', '2']);
});

test('the system task removes old values and deleted tables once they have expired, and frees their space', async () => {
  await stocked('Expiring');
  await stocked('Doomed', { storageType: 'partitioned' });
  await force(stock('Expiring', null));
  const [{ id }, doomed] = [(await oldValues('Expiring'))[0], await table('Doomed')];
  await drop('Doomed');
  await systemTask(13);
  expect(await oldValues('Expiring')).toHaveLength(1);
  expect((await systemTask(1)).done).toContain('Removed the deleted table Doomed, with 4 records.');
  expect(await refusal(engine.publishing.restore(context, id))).toContain('no longer kept');
  expect(
    await rows(
      'select from millrace.temp_table union all select from millrace.recordset where table_id = $1',
      doomed.id,
    ),
  ).toEqual([]);
  expect(await strays()).toEqual([]);
});
