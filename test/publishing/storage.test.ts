import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OWN_SEGMENT_RECORDS } from '../../src/engine/recordsets/complete.js';
import { indexedValue } from '../../src/engine/storage/indexed-value.js';
import { column, segmentTable } from '../../src/engine/storage/physical.js';
import { segmentsOf } from '../../src/engine/storage/segment.js';
import { MOST_LISTED } from '../../src/engine/storage/view-listing.js';
import { CopyService } from '../../src/model-file/copy.service.js';
import { UserError } from '../../src/platform/user-error.js';
import { daily } from '../history/support.js';
import { csv, refusal } from '../support/engine.js';
import { testPublishing } from './support.js';

const engine = await testPublishing();
const { context, db, pool, jobs, apply, force, load, lines, table, run, rows, update, insert, undo } = engine;

const ATTRIBUTES = [{ name: 'Sku' }, { name: 'Qty', type: 'integer' }];
const stock = (name: string, more = {}, attributes: object[] = ATTRIBUTES) => ({ name, attributes, ...more });
const segments = async (name: string) => segmentsOf(db, (await table(name)).id);
const exists = async (name: string) => (await rows('select to_regclass($1) as found', name))[0].found !== null;

async function viewed(view: string, columns = '"Sku", "Qty"', client = pool) {
  const found = await client.query({ text: `select ${columns} from ${view} order by "UID"`, rowMode: 'array' });
  return found.rows.map((row) => row.join(':')).join(' ');
}

describe('a Database View', () => {
  test.each([
    ['latest', 'partitioned'],
    ['all', 'partitioned'],
    ['latest', 'database'],
    ['all', 'database'],
  ])(
    'shows what the table does after any steps, with range %s in %s storage',
    async (defaultDataRange, storageType) => {
      const name = `${defaultDataRange}_${storageType}`;
      const retention = { keepRecordsets: 2 };
      await apply(stock(name, { defaultDataRange, storageType, retention, databaseView: `v_${name}` }));
      let next = 0;
      const some = async () => ({ UID: (await engine.values(name, 'UID')).at(next % 2 === 0 ? 0 : -1) ?? 0 });
      const steps = {
        load: () => load(name, `Sku,Qty\nk${++next},1\nk${++next},2\n`),
        insert: () => insert(name, { Sku: `k${++next}` }),
        update: async () => update(name, await some(), { Qty: ++next }),
        remove: async () => engine.remove(name, await some()),
        undo: () => undo(name, { last: 1 }),
        undoRun: async () =>
          undo(name, { recordset: (await engine.recordsets(name)).find(({ kind }) => kind === 'import')?.id ?? 0 }),
        restore: () => engine.restore(name),
        prune: () => engine.prune(name),
        tidy: () => jobs.tidy(),
      };
      const chosen = fc.sample(fc.constantFrom('load', ...Object.keys(steps)), { seed: name.length, numRuns: 30 });
      for (const step of ['insert', 'load', 'load', ...chosen]) {
        await steps[step]().catch((error) => expect(error).toBeInstanceOf(UserError));
        const wanted = (await lines(name, 'UID,Sku,Qty')).split(' ').toSorted();
        expect((await viewed(`v_${name}`, '"UID", "Sku", "Qty"')).split(' ').toSorted(), step).toEqual(wanted);
      }
    },
  );

  test('holds up no writer while it is read, and catches up afterwards', async () => {
    await apply(
      stock('Busy', { storageType: 'partitioned', databaseView: 'v_busy', retention: { keepRecordsets: 1 } }),
    );
    await load('Busy', 'Sku,Qty\na,1\n');
    const first = `millrace_data.s${(await segments('Busy'))[1].id}`;
    const reader = await pool.connect();
    await reader.query('begin isolation level repeatable read');
    expect(await viewed('v_busy', undefined, reader)).toBe('a:1');
    await load('Busy', 'Sku,Qty\nb,2\nc,3\n');
    await update('Busy', { Sku: 'b' }, { Qty: 5 });
    await engine.prune('Busy');
    expect([await viewed('v_busy'), await viewed('v_busy', undefined, reader)]).toEqual(['b:5 c:3', 'a:1']);
    await reader.query('commit').finally(() => reader.release());
    expect(await exists(first)).toBe(true);
    await jobs.tidy();
    const [{ definition }] = await rows("select pg_get_viewdef('v_busy') as definition");
    expect(definition).toContain(`millrace_data.s${(await segments('Busy'))[1].id} `);
    expect([await exists(first), await viewed('v_busy')]).toEqual([false, 'b:5 c:3']);
  });

  test('names only so many partitions, and reads them all', async () => {
    const days = MOST_LISTED + 5;
    await apply(daily('Days', days, { storageType: 'partitioned', defaultDataRange: 'all', databaseView: 'v_days' }));
    await run('Days');
    await jobs.tidy();
    const [{ definition }] = await rows("select pg_get_viewdef('v_days') as definition");
    expect(new Set(definition.match(/millrace_data\.s\d+/g)).size).toBe(MOST_LISTED);
    const wanted = await engine.values('Days', 'Day');
    expect(wanted.length).toBeGreaterThan(MOST_LISTED);
    expect((await rows('select "Day"::text from v_days order by 1')).map(({ Day }) => Day)).toEqual(wanted);
  });

  test('follows names and types, and keeps its grants', async () => {
    const more = { storageType: 'partitioned', databaseView: 'v_shared' };
    await apply(stock('Shared', more));
    await load('Shared', 'Sku,Qty\nÉ,1\n');
    await load('Shared', 'Sku,Qty\nb,2\n');
    await rows('grant select on v_shared to pg_monitor');
    const changed = [
      { name: 'Qty', type: 'decimal' },
      { name: `It's "odd" 100%`, renamedFrom: 'Sku' },
      { name: 'New' },
    ];
    await apply(stock('Shared', { ...more, databaseView: 'v_moved' }, changed));
    await undo('Shared', { last: 1 });
    expect(await viewed('v_moved', `"It's ""odd"" 100%", pg_typeof("Qty"), "New"`)).toBe('É:numeric:');
    expect(await rows("select has_table_privilege('pg_monitor', 'v_moved', 'select') as may")).toEqual([{ may: true }]);
    expect(await exists('v_shared')).toBe(false);
  });

  test("never drops what is the user's own", async () => {
    await rows('create table public.v_theirs (n integer)');
    expect(await refusal(apply(stock('Clash', { databaseView: 'v_theirs' })))).toContain('which Millrace did not make');
    const more = { databaseView: 'v_base' };
    await apply(stock('Base', more));
    expect(await refusal(apply(stock('Clash', more)))).toContain('already the Database View of another table');
    await load('Base', 'Sku,Qty\na,1\n');
    await rows('create view report as select "Sku" from v_base');
    const swapped = [{ name: 'First' }, { name: 'Code', renamedFrom: 'Sku' }, { name: 'Qty', type: 'integer' }];
    await apply(stock('Base', more, swapped));
    expect([await viewed('v_base', '"Code", "First"'), await rows('table report')]).toEqual(['a:', [{ Sku: 'a' }]]);
    for (const refused of [stock('Base', more, swapped.slice(0, 2)), stock('Base', {}, swapped)])
      expect(await refusal(force(refused))).toContain('has these built on it: report');
    await rows('drop view report; drop view v_base; create view public.v_base as select 1 as mine');
    await apply(stock('Base', {}, swapped));
    expect(await rows('table v_base')).toEqual([{ mine: 1 }]);
  });

  test('goes when it is cleared, or at the system task once its table is deleted, and returns with the table', async () => {
    await apply(stock('Cleared', { databaseView: 'v_cleared' }), stock('Deleted', { databaseView: 'v_deleted' }));
    await load('Deleted', 'Sku,Qty\na,1\n');
    await apply(stock('Cleared'));
    await engine.drop('Deleted');
    expect([await exists('v_cleared'), await exists('v_deleted')]).toEqual([false, true]);
    await engine.systemTask();
    expect(await exists('v_deleted')).toBe(false);
    await engine.undelete('Deleted');
    await engine.work();
    expect(await viewed('v_deleted')).toBe('a:1');
    await engine.drop('Deleted');
    await apply(stock('Heir', { databaseView: 'v_deleted' }));
    expect(await viewed('v_deleted')).toBe('');
  });

  test('is not copied with its table', async () => {
    await apply(stock('Original', { databaseView: 'v_original' }));
    await engine.services.get(CopyService).copy(context, (await table('Original')).id);
    expect((await table('Original copy')).databaseView).toBeNull();
  });
});

test.each([
  [{ databaseView: 'sales' }, 'must be v_ and then'],
  [{ databaseView: 'v_a; drop' }, 'must be v_ and then'],
  [{ databaseView: `v_${'é'.repeat(31)}` }, 'longer than the 63 bytes'],
  [{ databaseView: 'v_long', attributes: [{ name: 'é'.repeat(32) }] }, 'PostgreSQL allows 63 bytes'],
  [{ indexScheme: 'partitioned' }, 'require each other'],
  [{ storageType: 'partitioned', indexScheme: 'all' }, 'require each other'],
  [{ attributes: [{ name: 'Text', type: 'bigstring', indexed: true }] }, 'not of type Bigstring'],
  [{ advancedProperties: 'fsync=off' }, 'has no "fsync"'],
  [{ advancedProperties: 'workingMemory' }, 'not name=value'],
  [{ advancedProperties: 'workingMemory=64' }, 'such as 256MB'],
  [{ advancedProperties: 'statementTimeout=1constructor' }, 'such as 30s'],
  [{ advancedProperties: ['parallelWorkers=1', 'parallelworkers = 2'] }, 'twice'],
])('%j is refused', async (more, reason) => {
  expect(await refusal(apply(stock('Refused', more)))).toContain(reason);
});

describe('the Index Scheme', () => {
  const INDEXED = [{ name: 'Sku', indexed: true, primaryKey: true }, ATTRIBUTES[1]];

  /** For each segment, the shared one first, what a worker leaves it with besides a primary key. */
  async function indexes(name: string) {
    await jobs.tidy();
    for (const { id } of await rows('select id from millrace.segment where not indexed')) await jobs.indexSegment(id);
    const found = [];
    for (const { id } of await segments(name)) {
      const names = await rows('select indexname from pg_indexes where tablename = $1 order by 1', `s${id}`);
      const kinds = names.map(({ indexname }) =>
        indexname
          .split('_')[1]
          .replace(/^a\d+$/, 'Sku')
          .replace(/^k\d+$/, 'key'),
      );
      found.push(kinds.filter((kind) => kind !== 'pkey').join(' '));
    }
    return found;
  }

  test('says which segments have an index for an Indexed attribute, and follows rollbacks', async () => {
    const define = (more) => apply(stock('Schemed', more, INDEXED));
    await define({ storageType: 'partitioned' });
    await load('Schemed', 'Sku,Qty\na,1\n');
    await update('Schemed', { Sku: 'a' }, { Qty: 2 });
    await load('Schemed', 'Sku,Qty\nb,1\n');
    await load('Schemed', 'Sku,Qty\nc,1\n');
    const [bare, all] = ['order uid', 'Sku order uid'];
    expect(await indexes('Schemed')).toEqual([all, 'Sku order', all, all]);
    await define({});
    expect(await indexes('Schemed')).toEqual([all, 'order', bare, all]);
    await undo('Schemed', { last: 1 });
    expect(await indexes('Schemed')).toEqual([all, 'order', all, bare]);
    await define({ indexScheme: 'superseded' });
    expect(await indexes('Schemed')).toEqual([all, 'Sku order', all, bare]);
    await define({ indexScheme: 'all' });
    expect(await indexes('Schemed')).toEqual([all, 'Sku order', all, all]);
    await define({ indexScheme: 'none' });
    expect(await indexes('Schemed')).toEqual(['', '', '', '']);
    await apply(stock('Schemed'));
    expect(await indexes('Schemed')).toEqual([bare, 'order', bare, bare]);
    expect(await lines('Schemed', 'Sku,Qty', { range: 'all' })).toBe('a:2 b:1');
  });

  test('None builds none for a large recordset or a key, which is still checked', async () => {
    await apply(stock('Bare', { indexScheme: 'none' }, INDEXED));
    await load(
      'Bare',
      csv(
        'Sku,Qty',
        Array.from({ length: OWN_SEGMENT_RECORDS }, (_, at) => [`k${at}`, at]),
      ),
    );
    await insert('Bare', { Sku: 'new' });
    for (const Sku of ['k7', 'new']) expect(await refusal(insert('Bare', { Sku }))).toContain('another record has');
    expect(await indexes('Bare')).toEqual(['', '']);
  });

  test("an Indexed attribute's index serves a sort, takes text of any length, and outlives a change of type", async () => {
    await apply(
      stock('Sorted', {}, [
        { name: 'Sku', indexed: true },
        { name: 'Qty', indexed: true },
      ]),
    );
    await load('Sorted', `Sku,Qty\n${randomBytes(6000).toString('hex')},1\n`);
    await apply(
      stock('Sorted', {}, [
        { name: 'Sku', indexed: true },
        { name: 'Qty', type: 'integer', indexed: true },
      ]),
    );
    const [{ id }] = await segments('Sorted');
    for (const attribute of (await table('Sorted')).attributes.slice(0, 2)) {
      const order = indexedValue(column(attribute.id), attribute).text;
      const results = await pool.query(
        `set local enable_sort = off; explain select from ${segmentTable(id).text} order by ${order}, _place`,
      );
      expect(results[1].rows[0]['QUERY PLAN']).toContain(`s${id}_a${attribute.id}`);
    }
  });
});

test('partitioned storage gives each run or import a table of its own, which goes with it', async () => {
  const copy = { name: 'Parts copy', pipes: [{ from: 'Parts' }], attributes: [{ name: 'S', expression: 'in.Sku' }] };
  await apply(stock('Parts', { defaultDataRange: 'all' }), { ...copy, storageType: 'partitioned' });
  await load('Parts', 'Sku,Qty\na,1\n');
  await apply(stock('Parts', { defaultDataRange: 'all', storageType: 'partitioned' }));
  for (const file of ['b,2\n', '', 'c,3\n']) await load('Parts', `Sku,Qty\n${file}`);
  await run('Parts copy');
  expect([(await segments('Parts')).length, (await segments('Parts copy')).length]).toEqual([3, 2]);
  expect(await engine.modelFiles.dump(context)).not.toContain('indexScheme: partitioned');
  const last = `millrace_data.s${(await segments('Parts'))[2].id}`;
  await undo('Parts', { last: 1 });
  await engine.age('Parts', 14);
  await engine.systemTask();
  await apply(stock('Parts', { defaultDataRange: 'all' }));
  expect([await exists(last), await lines('Parts', 'Sku')]).toEqual([false, 'a b']);
  await engine.expectSound('Parts');
});

describe('Advanced Properties', () => {
  const numbers = (name: string, advancedProperties: string | undefined, count = 3) => ({
    name,
    advancedProperties,
    inputMultiplier: `1..${count}`,
    attributes: [{ name: 'N', type: 'integer', expression: '_inputMultiplier' }],
  });

  test("are PostgreSQL's settings for that table's runs and imports alone", async () => {
    await apply(
      numbers('Tuned', 'workingMemory = 3MB\r\n\nparallelWorkers=0\nstatementTimeout=10min'),
      { name: 'Plain', pipes: [{ from: 'Tuned' }], attributes: [{ name: 'N', expression: '"x"' }] },
      stock('Loaded', { advancedProperties: 'workingMemory=5MB' }),
    );
    await rows(`create table public.seen (settings text);
      create function note() returns trigger language plpgsql as $$ begin
        insert into public.seen select string_agg(name || '=' || setting, ' ' order by name) from pg_settings
        where source = 'session' and name in ('work_mem', 'statement_timeout', 'max_parallel_workers_per_gather');
        return null;
      end $$;
      create trigger noting after update of completion on millrace.recordset for each row execute function note()`);
    await run('Plain');
    await load('Loaded', 'Sku,Qty\na,1\n');
    await rows('drop function note cascade');
    expect((await rows('table seen')).map(({ settings }) => settings)).toEqual([
      'max_parallel_workers_per_gather=0 statement_timeout=600000 work_mem=3072',
      null,
      'work_mem=5120',
    ]);
  });

  test('stop a run that takes longer than statementTimeout, and say so', async () => {
    await apply(numbers('Slow', 'statementTimeout=5ms', 900_000));
    expect(await refusal(run('Slow'))).toContain('Slow took longer than the statementTimeout');
  });
});
