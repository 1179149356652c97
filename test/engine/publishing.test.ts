import { describe, expect, onTestFinished, test } from 'vitest';
import { finish } from '../../src/engine/activity/perform.js';
import { publicationOf, reportedPublication } from '../../src/engine/publishing/status.js';
import { readRows } from '../../src/engine/reading/page.js';
import { streamRows } from '../../src/engine/reading/stream.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { csv, EVENTUALLY, refusal, testEngine } from '../support/engine.js';

const engine = await testEngine();
const { db, context, jobs, table, apply, editAttribute, load, run, read, values, rollback, strays } = engine;

let made = 0;

async function holding(type, value) {
  const name = `Held${++made}`;
  const define = (given) =>
    apply({ name, attributes: [{ name: 'Id' }, { name: 'X', ...(given.type ? given : { type: given }) }] });
  await define(type);
  await load(name, `Id;X\n1;${value}\n2;\n`, { options: { decimal: '.' } });
  return { name, define };
}

const WIDE_INTEGER = { type: 'integer', precision: 30 };

test.each([
  ['string', '-42', 'integer', '-42'],
  ['string', '1.50', 'decimal', '1.50'],
  ['string', '0.1', 'float', '0.1'],
  ['string', '1.5e+20', 'float', '1.5e+20'],
  ['string', '1e-07', 'decimal', '0.0000001'],
  ['decimal', '1.00', 'trueFalse', 't'],
  ['string', '1800-01-01T00:00:00-00:01:15', 'datetime', '1800-01-01 00:01:15+00'],
  ['string', '2024-02-29', 'date', '2024-02-29'],
  ['string', '2026-03-01T10:00:00.25+01:00', 'datetime', '2026-03-01 09:00:00.25+00'],
  ['string', 'TRUE', 'trueFalse', 't'],
  ['string', 'é😀', { type: 'bigstring', length: 2 }, 'é😀'],
  ['string', '5.0', WIDE_INTEGER, '5'],
  ['integer', '9223372036854775807', 'decimal', '9223372036854775807'],
  ['integer', '-999', { type: 'integer', precision: 3 }, '-999'],
  ['integer', '9007199254740992', 'float', '9.007199254740992e+15'],
  ['integer', '0', 'trueFalse', 'f'],
  [WIDE_INTEGER, '-9223372036854775808', 'integer', '-9223372036854775808'],
  ['decimal', '5.00', 'integer', '5'],
  ['decimal', '5.00', WIDE_INTEGER, '5'],
  ['decimal', '1.2500', { type: 'decimal', decimalPlaces: 2 }, '1.25'],
  ['decimal', '99.5', { type: 'decimal', significantFigures: 4, decimalPlaces: 2 }, '99.5'],
  ['decimal', '1.10', 'string', '1.10'],
  ['float', '0.30000000000000004', 'decimal', '0.30000000000000004'],
  ['date', '2026-03-01', 'datetime', '2026-03-01 00:00:00+00'],
  ['date', '2026-03-01', 'string', '2026-03-01'],
  ['datetime', '2026-03-01 00:00:00', 'date', '2026-03-01'],
  ['datetime', '2026-03-01 10:00:00', 'string', '2026-03-01T10:00:00+00:00'],
  ['trueFalse', 'true', 'integer', '1'],
  ['trueFalse', 'false', 'string', 'false'],
])('%j holding %s becomes %j', async (from, value, to, converted) => {
  const { name, define } = await holding(from, value);
  await define(to);
  expect(await values(name, 'X')).toEqual([converted, null]);
});

test.each([
  ['string', '007', 'integer'],
  ['string', 'NaN', 'decimal'],
  ['string', '12E5', 'float'],
  ['string', '1e+999', 'float'],
  ['decimal', '0.5', 'trueFalse'],
  ['string', '2026-02-30', 'date'],
  ['string', '2026-03-01 junk', 'datetime'],
  ['string', 'maybe', 'trueFalse'],
  ['string', 'abc', { type: 'string', length: 2 }],
  ['string', '9223372036854775808', 'integer'],
  ['integer', '1000', { type: 'integer', precision: 3 }],
  ['integer', '9007199254740993', 'float'],
  ['integer', '2', 'trueFalse'],
  ['integer', '20260301', 'date'],
  [WIDE_INTEGER, '9223372036854775808', 'integer'],
  ['decimal', '1.5', 'integer'],
  ['decimal', '1.255', { type: 'decimal', decimalPlaces: 2 }],
  ['decimal', '100', { type: 'decimal', significantFigures: 4, decimalPlaces: 2 }],
  ['decimal', '1.25', { type: 'decimal', significantFigures: 2 }],
  ['float', '1e300', 'integer'],
  ['datetime', '2026-03-01 00:00:01', 'date'],
  ['date', '2026-03-01', 'integer'],
])('%j holding %s cannot become %j', async (from, value, to) => {
  const { name, define } = await holding(from, value);
  const before = [await table(name), await values(name, 'X')];
  expect(await refusal(define(to))).toContain(`${name}, attribute X: This change would lose 1 stored value, such as`);
  expect([await table(name), await values(name, 'X')]).toEqual(before);
});

test('text that names a time which the clocks skip cannot become a Datetime', async () => {
  const zone = (name) =>
    engine.pool.query(
      behindTheModel(`update millrace.system set time_zone = $1, revision = nextval('millrace.revision')`),
      [name],
    );
  const [skipped, real] = [await holding('string', '2026-03-29 01:30'), await holding('string', '2026-03-29 02:30')];
  await zone('Europe/London');
  onTestFinished(async () => void (await zone('UTC')));
  expect(await refusal(skipped.define('datetime'))).toContain('would lose 1 stored value');
  await real.define('datetime');
  expect(await values(real.name, 'X')).toEqual(['2026-03-29 01:30:00+00', null]);
});

test('a reader that publishing overtakes reads on for a minute, and is then told to try again', async () => {
  const { name, define } = await holding('string', '1');
  const reading = await engine.reading(name);
  await define('integer');
  expect((await readRows(reading)).rows).toHaveLength(2);
  await engine.pool.query('update millrace.discarded_segment set drop_after = now()');
  await jobs.tidy();
  expect(await refusal(readRows(reading))).toContain('Try again');
  expect(await refusal(streamRows(reading, async () => undefined))).toContain('Try again');
});

describe('deleting', () => {
  const remove = async (name) => engine.services.get(ObjectsService).remove(context, (await table(name)).id);

  test('an attribute is refused while it holds values, even rolled-back ones', async () => {
    const { name } = await holding('string', 'kept');
    await rollback(name);
    expect(await refusal(apply({ name, attributes: [{ name: 'Id' }] }))).toContain(
      'attribute X: Deleting it would lose 1 stored value, such as "kept".',
    );
  });

  test('an attribute of nulls keeps the rest', async () => {
    const { name } = await holding('string', '');
    await apply({ name, attributes: [{ name: 'Id' }] });
    await load(name, 'Id\n3\n');
    expect(await values(name, 'Id', { range: 'all' })).toEqual(['1', '2', '3']);
  });

  test('a table is refused while it has records or readers', async () => {
    const { name } = await holding('string', 'kept');
    expect(await refusal(remove(name))).toContain('would lose 2 stored records');
    await apply({ name: 'Source' }, { name: 'Reader', pipes: [{ from: 'Source' }], attributes: [{ name: 'A' }] });
    expect(await refusal(remove('Source'))).toContain('Reader, pipe in');
    await run('Reader');
    await remove('Reader');
    await remove('Source');
    expect(await strays()).toEqual([]);
  });
});

describe('a primary key', () => {
  test('is checked again when a conversion makes two values one', async () => {
    await apply({ name: 'Twins', attributes: [{ name: 'K', primaryKey: true }] });
    await load('Twins', 'K\n1.0\n1.00\n');
    const retyped = { name: 'Twins', attributes: [{ name: 'K', type: 'decimal', primaryKey: true }] };
    expect(await refusal(apply(retyped))).toContain('2 records would have');
  });

  test('is checked again on rollback if its attribute was converted while it was no key', async () => {
    const define = (type, primaryKey) => apply({ name: 'Lapsed', attributes: [{ name: 'K', type, primaryKey }] });
    await define('string', true);
    await load('Lapsed', 'K\n1.0\n1.00\n');
    await load('Lapsed', 'K\n2\n');
    await define('decimal', false);
    await define('decimal', true);
    expect(await refusal(rollback('Lapsed'))).toContain('2 records would have');
  });

  test('of several parts refuses only a repeat of them all, or a null', async () => {
    await apply({ name: 'Parts', attributes: ['A', 'B'].map((name) => ({ name, primaryKey: true })) });
    await load('Parts', 'A,B\nx,y\nx,Y\ny,x\n');
    expect(await refusal(load('Parts', 'A,B\nx,y\nx,z\nx,y\n'))).toBe(
      'A and B is the primary key of Parts, but 2 records would have "x" and "y" (see lines 2 and 4).',
    );
    expect(await refusal(load('Parts', 'A,B\nx,\n'))).toContain('a record has no value for it (see line 2)');
  });
});

describe('in the background', () => {
  const status = async (name) => (await publicationOf(db, await table(name))).status;
  const work = async (signal = new AbortController().signal) =>
    jobs.activity((await engine.lastActivity('publish')).id, signal);

  test('a failure is shown, keeps the data, and ends when it is corrected', async () => {
    await load('Repeats', 'Code,Id\na,1\na,2\n');
    await editAttribute('Repeats', 'Code', { primaryKey: true });
    expect(await status('Repeats')).toBe('publishing');
    await work();
    expect([await status('Repeats'), (await engine.lastActivity('publish')).status]).toEqual(['failed', 'failed']);
    for (const use of [() => values('Repeats', 'Id'), () => load('Repeats', 'Code,Id\nb,3\n')])
      expect(await refusal(use)).toContain('attribute Code: Code is the primary key of Repeats, but 2 records');
    await editAttribute('Repeats', 'Id', { primaryKey: true });
    await work();
    expect(await status('Repeats')).toBe('published');
    expect(await values('Repeats', 'Id')).toEqual(['1', '2']);
  });

  test('one that is cut short is reported on the tab, and the next import makes it good', async () => {
    await load('Cut', 'A\n1\n');
    await editAttribute('Cut', 'A', { type: 'decimal' });
    const reported = async () => reportedPublication(db, await table('Cut'));
    expect(await reported()).toEqual({ status: 'publishing' });
    await finish(db, (await engine.lastActivity('publish')).id, 'failed', { message: 'It stopped.', details: [] });
    expect(await reported()).toMatchObject({ status: 'failed', problem: { message: 'It stopped.' } });
    await load('Cut', 'A\n1.5\n');
    expect([await reported(), await values('Cut', 'A')]).toEqual([{ status: 'published' }, ['1.5']]);
  });

  test('a loss is refused at once, and an import does not wait for a worker', async () => {
    await load('Eager', 'Code\nabc\n');
    expect(await refusal(editAttribute('Eager', 'Code', { length: 2 }))).toContain('such as "abc"');
    await editAttribute('Eager', 'Code', { length: 3 });
    expect(await refusal(load('Eager', 'Code\nabcd\n'))).toContain('"abcd"');
    expect(await status('Eager')).toBe('published');
  });

  async function behindARun(name) {
    await load(name, 'N\n1\n');
    const attributes = [{ name: 'N', type: 'integer', expression: 'in.N + 1' }];
    await apply({ name: `${name}Out`, pipes: [{ from: name }], attributes });
    const held = await engine.hold(`${name}Out`);
    const running = run(`${name}Out`);
    await held.reached();
    await editAttribute(name, 'N', { type: 'decimal' });
    return () => held.release().then(() => running);
  }

  test('it waits for a run, and readers do not wait for it', async () => {
    const endRun = await behindARun('Busy');
    const publishing = work();
    await expect.poll(async () => (await engine.lastActivity('publish')).status, EVENTUALLY).toBe('running');
    expect([await values('Busy', 'N'), await status('Busy')]).toEqual([['1'], 'publishing']);
    await Promise.all([endRun(), publishing]);
    expect([await values('BusyOut', 'N'), await status('Busy')]).toEqual([['2'], 'published']);
  });

  test('a worker that is stopping leaves a waiting publish to the next', async () => {
    const endRun = await behindARun('Handed');
    await work(AbortSignal.abort());
    await endRun();
    expect((await engine.lastActivity('publish')).status).toBe('queued');
    await work();
    expect(await status('Handed')).toBe('published');
  });
});

describe("PostgreSQL's limits", () => {
  const names = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
  const attributes = (some, type) => some.map((name) => ({ name, type }));
  const TOO_WIDE = 'wider than PostgreSQL can store';

  test('attributes that were deleted do not count towards its 1,600 columns', async () => {
    const define = (prefix) => apply({ name: 'Churned', attributes: attributes(['Id', ...names(prefix, 820)]) });
    await define('A');
    await load('Churned', csv(['Id', ...names('A', 820)].join(), [['kept', ...Array(820).fill('')]]));
    await define('B');
    expect(await read('Churned', ['Id', 'B819'])).toEqual([['kept', null]]);
  });

  test('a record that is too wide is refused by an import and by publishing', async () => {
    const header = names('C', 1000);
    const file = (value) => csv(header.join(), [['', ...Array(999).fill(value)]]);
    expect(await refusal(load('Wide', file('twenty characters...')))).toContain(TOO_WIDE);
    await load('Wide', file('2026-03-01'));
    expect(await refusal(apply({ name: 'Wide', attributes: attributes(header, 'string') }))).toContain(TOO_WIDE);
    await engine.edit('Wide', (old) => ({
      ...old,
      attributes: old.attributes.map((each) => ({ ...each, type: 'string' })),
    }));
    await jobs.activity((await engine.lastActivity('publish')).id, new AbortController().signal);
    expect((await publicationOf(db, await table('Wide'))).problem?.message).toContain(TOO_WIDE);
    expect(await strays()).toEqual([]);
  });
});
