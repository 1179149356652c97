import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ChangesService } from '../../src/changes/changes.service.js';
import { matcherOf } from '../../src/collector/file/pattern.js';
import { fileLineAt } from '../../src/engine/collecting/origin.js';
import { restore } from '../../src/engine/rollback/restore.js';
import { ManagedFilesService, type Receive } from '../../src/managed-files/managed-files.service.js';
import { RetentionService } from '../../src/retention/retention.service.js';
import { tar, workbook, zip } from '../formats/files.js';
import { refusal } from '../support/engine.js';
import { attributes, testCollectors } from './support.js';

const engine = await testCollectors();
const { context, db, pool, root, dataDir, model, drop, run, read, values, statuses, states, entries, idOf } = engine;
const { ledger, rollback, preview, previews, models, table } = engine;

const amounts = (...numbers: number[]) => `Ref,Amount\n${numbers.map((n) => `r${n},${n}\n`).join('')}`;
const listing = (directory: string) => readdirSync(join(root, directory)).sort();
const upload =
  (content: string): Receive =>
  async (store, key) => ({ file: await store.put(key, Readable.from([content])), fileName: 'new.csv' });
const restoreLast = async (name: string) => restore(context, await models.current(context), await table(name));

/** A collector `NAME files` on the directory `NAME`, and a table `NAME` that adds up what it reads. */
function setUp(name: string, collector: object = {}, more: string[] = [], own: object = {}, pipe: object = {}) {
  mkdirSync(join(root, name), { recursive: true });
  const source = 'tag' in collector ? { sourceType: 'managedFile' } : { directory: name, settleSeconds: 0 };
  return model({
    fileCollectors: [
      { name: `${name} files`, ...source, attributes: attributes('Ref', 'Amount decimal'), ...collector },
    ],
    tables: [reader(name, name, more, own, pipe)],
  });
}

function reader(name: string, source: string, more: string[] = [], own: object = {}, pipe: object = {}) {
  const pipes = [{ name: 'in', from: `${source} files`, ...pipe }];
  return {
    name,
    defaultDataRange: 'all',
    pipes,
    attributes: attributes('Amount decimal = in.Amount', ...more),
    ...own,
  };
}

describe('a directory', () => {
  test('gives each file once, whatever its format or name, and no recordset when nothing is new', async () => {
    await setUp('Once');
    drop('Once', {
      'a.csv': amounts(1, 2),
      'b.txt': 'Statement of May\n\namount;REF\n"3,50";r3\n',
      'c.json': '{"rows": [{"Ref": "r4", "Amount": 12345678901234567890.25}]}',
      'd.xlsx': await workbook((book) =>
        book.addWorksheet('S').addRows([
          ['Ref', 'Amount'],
          ['r5', 5],
        ]),
      ),
      'e.csv': amounts(1, 2),
      'f.csv.part': amounts(9),
    });
    expect(await run('Once')).toContain(
      'Once files: Once/e.csv was not read. It has the same content as Once/a.csv. If it is to count too, choose Read again in the ledger.',
    );
    expect(await values('Once', 'Amount')).toEqual(['1', '2', '3.50', '12345678901234567890.25', '5']);
    renameSync(join(root, 'Once/a.csv'), join(root, 'Once/z.csv'));
    utimesSync(join(root, 'Once/b.txt'), 1, 1);
    drop('Once', { 'y.zip': await zip({ 'again.csv': amounts(1, 2) }) });
    expect(await run('Once')).toContain('Once files has no new file, so Once gains no recordset.');
    expect(await run('Once', { force: true })).toHaveLength(1);
    expect(await statuses('Once')).toEqual(['complete']);
    expect((await states('Once files')).sort()).toEqual([
      ...[
        'a.csv read',
        'again.csv duplicate',
        'b.txt read',
        'c.json read',
        'd.xlsx read',
        'e.csv duplicate',
        'z.csv duplicate',
      ],
    ]);
    expect(await engine.strays()).toEqual([]);
  });

  test("gives a file's variables, in archives too, lists the files, and leads back to each line", async () => {
    const variables = [
      '_fileName',
      '_path',
      '_rootDirectory',
      '_subDirectory',
      '_lineNumber integer',
      '_size integer',
      '_modifiedDate datetime',
    ];
    const names = variables.map((each) => each.split(' ')[0]!);
    const collector = { subDirectories: true, filePattern: '*.CSV; *.zip;*gz', patternInArchives: '*.csv' };
    await setUp(
      'Vars',
      collector,
      variables.map((each, at) => `v${each} = in.${names[at]}`),
    );
    const files = {
      'may/a.csv': `\n${amounts(1, 2)}`,
      'b.zip': await zip({ 'in/b.csv': amounts(3), 'notes.txt': 'x' }),
      'c.csv.gz': gzipSync(amounts(4)),
      'd.tgz': gzipSync(await tar({ 'd.csv': amounts(5) })),
      'other.txt': 'x',
    };
    drop('Vars', files);
    Object.keys(files).forEach((name, at) => utimesSync(join(root, 'Vars', name), 86_400 * at, 86_400 * at));
    await run('Vars');
    const base = join(root, 'Vars');
    expect(
      await read(
        'Vars',
        names.map((name) => `v${name}`),
      ),
    ).toEqual([
      ['a.csv', `${base}/may/a.csv`, base, 'may', '3', '22', '1970-01-01 00:00:00+00'],
      ['a.csv', `${base}/may/a.csv`, base, 'may', '4', '22', '1970-01-01 00:00:00+00'],
      ['b.csv', `${base}/b.zip/in/b.csv`, base, '', '2', '16', expect.stringMatching(/^20/)],
      ['c.csv', `${base}/c.csv.gz/c.csv`, base, '', '2', '-1', '1970-01-03 00:00:00+00'],
      ['d.csv', `${base}/d.tgz/d.csv`, base, '', '2', '-1', '1970-01-04 00:00:00+00'],
    ]);
    const recordsetId = (await engine.recordsets('Vars'))[0]!.id;
    const listed = await pool.query(
      'select name, records::integer from millrace.activity_file where activity_id = $1 order by name',
      [(await engine.lastActivity('run')).id],
    );
    expect(listed.rows.map(({ name, records }) => `${name} ${records}`)).toEqual([
      'a.csv 2',
      'b.csv 1',
      'c.csv 1',
      'd.csv 1',
    ]);
    const segment = (
      await pool.query('select shared_segment_id as id from millrace.stored_table where id = $1', [await idOf('Vars')])
    ).rows[0].id;
    const places = (await pool.query(`select _source::integer from millrace_data.s${segment} order by _place`)).rows;
    const collectorId = await idOf('Vars files');
    const lines = await Promise.all(places.map(({ _source }) => fileLineAt(db, { recordsetId, collectorId }, _source)));
    expect(lines.map((each) => `${each?.path} ${each?.line}`)).toEqual([
      'Vars/may/a.csv 3',
      'Vars/may/a.csv 4',
      'Vars/b.zip 2',
      'Vars/c.csv.gz 2',
      'Vars/d.tgz 2',
    ]);
  });

  test('File Details Only gives a record for each file, equal or not', async () => {
    drop('Details', { 'a.pdf': '%PDF-1', 'b.pdf': '%PDF-1' });
    await model({
      fileCollectors: [{ name: 'Details files', directory: 'Details', settleSeconds: 0, fileType: 'fileDetailsOnly' }],
    });
    await previews.adopt(context, await idOf('Details files'), {}, 'Details');
    await run('Details files');
    expect(await read('Details', ['File Name', 'Size'])).toEqual([
      ['a.pdf', '6'],
      ['b.pdf', '6'],
    ]);
    const tables = [
      { name: 'Lines', pipes: [{ from: 'Details files' }], attributes: attributes('L integer = in._lineNumber') },
    ];
    expect(await refusal(model({ tables }))).toContain('_lineNumber');
  });

  test("obeys the reader's options and the File Type", async () => {
    const options = {
      headerRow: 2,
      footerRows: 1,
      decimalMark: ',',
      dateFormat: 'MM/dd/yyyy HH:mm',
      timeZone: 'Asia/Tokyo',
      encoding: 'windows-1251',
    };
    const columns = attributes('Ref', 'Amount decimal', 'At datetime');
    await setUp('Options', { ...options, ignoreOtherColumns: true, fileType: 'delimited', attributes: columns }, [
      'Ref = in.Ref',
      'At datetime = in.At',
    ]);
    drop('Options', {
      'a.csv': Buffer.from(
        'a;b;c;d\nRef;Amount;At;Other\n\xe9;1.234;03/04/2026 09:00;x\nend;0;01/01/2026 00:00;x\n',
        'latin1',
      ),
    });
    await run('Options');
    expect(await read('Options', ['Ref', 'Amount', 'At'])).toEqual([['й', '1234', '2026-03-04 00:00:00+00']]);
    const sheets = await workbook((book) =>
      [1, 2].map((n) =>
        book.addWorksheet(`S${n}`).addRows([
          ['Ref', 'Amount'],
          ['r', n],
        ]),
      ),
    );
    const cases = [
      [{ fileType: 'excel', sheet: 'S2' }, sheets],
      [{ fileType: 'fixedWidth', fixedWidths: '3,6' }, 'RefAmount\nabc2\n'],
      [
        { fileType: 'xml', recordPath: 'r/b' },
        '<r><a><Ref>x</Ref></a><a><Ref>y</Ref></a><b><Ref>z</Ref><Amount>2</Amount></b></r>',
      ],
    ] as const;
    for (const [collector, content] of cases) {
      await setUp(collector.fileType, collector);
      drop(collector.fileType, { file: content });
      await run(collector.fileType);
      expect(await values(collector.fileType, 'Amount')).toEqual(['2']);
    }
    drop('excel', { 'b.csv': amounts(1) });
    expect(await refusal(run('excel'))).toContain('excel/b.csv is not an Excel workbook');
  });

  test('reads a large file again, from its start, where its first rows misled', async () => {
    await setUp('Large', {}, [], { type: 'aggregate', attributes: attributes('Amount decimal = sum(in.Amount)') });
    drop('Large', { 'a.csv': amounts(7), 'b.csv': `Ref;Amount\n${`${'r'.repeat(100)};1\n`.repeat(30_000)}r;0,5\n` });
    await run('Large');
    expect(await values('Large', 'Amount')).toEqual(['30007.5']);
  });

  test('waits for Minimum Files, stops at Maximum Files, and fails with Data Expected', async () => {
    await setUp('Counts', { minimumFiles: 2, maximumFiles: 2 });
    drop('Counts', { 'a.csv': amounts(1) });
    expect(await run('Counts')).toEqual([
      'Counts files has 1 new file, and its Minimum Files is 2, so Counts gains no recordset.',
    ]);
    drop('Counts', { 'b.csv': amounts(2), 'c.csv': amounts(3) });
    expect(await run('Counts')).toContain('Counts files: Maximum Files leaves 1 file for the next run.');
    expect(await values('Counts', 'Amount')).toEqual(['1', '2']);
    await setUp('Expected', {}, [], {}, { dataExpected: true });
    expect(await refusal(run('Expected'))).toContain('has no new file, and pipe in has Data Expected');
  });

  test('leaves a file that is still growing, and refuses one that has grown since it was read', async () => {
    await setUp('Growing', { settleSeconds: 1 });
    drop('Growing', { 'a.csv': amounts(1), 'b.csv': amounts(2) });
    const writer = setInterval(() => appendFileSync(join(root, 'Growing/b.csv'), '\n'), 20);
    const log = await run('Growing').finally(() => clearInterval(writer));
    expect(log).toContain('Growing files: Growing/b.csv is still being written, and is left for the next run.');
    await setUp('Growing');
    appendFileSync(join(root, 'Growing/a.csv'), 'r3,3\n');
    expect(await refusal(run('Growing'))).toMatch(/Growing\/a.csv has grown since recordset \d+ of Growing read it/);
    drop('Growing', { 'a.csv': amounts(4) });
    await run('Growing');
    expect(await values('Growing', 'Amount')).toEqual(['1', '2', '4']);
  });

  test('never leaves the Import Location', async () => {
    expect(await refusal(setUp('Links', { directory: '../files' }))).toContain(
      'cannot lead outside the Import Location',
    );
    mkdirSync(join(dataDir, 'private'));
    writeFileSync(join(dataDir, 'private/secret.csv'), amounts(666));
    await setUp('Links', { subDirectories: true, archiveDirectory: 'Links/out/done' });
    symlinkSync(join(dataDir, 'private/secret.csv'), join(root, 'Links/link.csv'));
    symlinkSync(join(dataDir, 'private'), join(root, 'Links/out'));
    drop('Links', { 'a.csv': amounts(1) });
    const log = (await run('Links')).join('\n');
    expect(log).toContain('Links/link.csv is a link that leads outside the Import Location');
    expect(log).toContain('Files were not moved: "Links/out" leads outside');
    expect(readdirSync(join(dataDir, 'private'))).toEqual(['secret.csv']);
    await setUp('Links', { directory: 'Links/out' });
    expect(await refusal(run('Links'))).toContain('leads outside the Import Location');
    await setUp('Links', { directory: '${".."}/${"../private"}' });
    await run('Links');
    await setUp('Links', { directory: 'absent' });
    expect(await refusal(run('Links'))).toContain('There is no directory "absent"');
    expect(await values('Links', 'Amount')).toEqual(['1']);
  });

  test('a pattern matches as its regular expression would, and takes values as they are', () => {
    const text = (signs: string) => fc.string({ unit: fc.constantFrom(...signs), maxLength: 7 });
    const same = (pattern: string, name: string) =>
      matcherOf([pattern])(name) ===
      new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'i').test(name);
    fc.assert(fc.property(text('ab*?'), text('abA'), same), { seed: 9, numRuns: 2000 });
    expect(['x*', 'xy'].map(matcherOf(['x', { type: 'string', value: '*' }, '']))).toEqual([true, false]);
  });
});

describe('faults', () => {
  test('a bad file leaves all unread, and goes to the Error Directory; good ones are archived', async () => {
    await setUp('Bad', { archiveDirectory: 'Bad/done', errorDirectory: 'Bad/failed', subDirectories: true });
    drop('Bad', { 'a.csv': amounts(1), 'b.csv': 'Ref,Amount\nr,1\nr,much\n' });
    expect(await refusal(run('Bad'))).toContain('Bad/b.csv, line 3, column "Amount": "much" is not a number');
    expect([await statuses('Bad'), await states('Bad files'), listing('Bad')]).toEqual([
      ['incomplete'],
      ['b.csv failed'],
      ['a.csv', 'failed'],
    ]);
    await run('Bad');
    drop('Bad', { 'a.csv': amounts(2), 'c.zip': (await zip({ 'c.csv': amounts(3) })).subarray(0, 60) });
    expect(await refusal(run('Bad'))).toContain('c.zip is a damaged');
    drop('Bad', { 'failed/b.csv': amounts(4) });
    await ledger.decide(context, await idOf('Bad files'), [(await entries('Bad files'))[0]!.id], 'again');
    await run('Bad');
    expect(await values('Bad', 'Amount')).toEqual(['1', '4', '2']);
    expect([listing('Bad'), listing('Bad/done').length]).toEqual([['done', 'failed'], 2]);
  });

  test('a failure of the table leaves the files unread and in place, and runs at once read them once', async () => {
    await setUp('Crash', { archiveDirectory: 'done', errorDirectory: 'failed' }, ['Share decimal = 1 / in.Amount']);
    drop('Crash', { 'a.csv': amounts(1, 0) });
    expect(await refusal(run('Crash'))).toMatch(/_fileName.{1,4}a\.csv.*_lineNumber.{1,3}3/);
    await setUp('Crash', { archiveDirectory: 'done' }, ['Share decimal = 1']);
    const held = await engine.hold('Crash');
    const running = run('Crash').catch(() => 'failed');
    await held.reached();
    await pool.query(
      `select pg_cancel_backend(pid) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
    );
    expect(await running).toBe('failed');
    await held.release();
    expect([await states('Crash files'), listing('Crash')]).toEqual([[], ['a.csv']]);
    await Promise.all([run('Crash'), run('Crash'), run('Crash')]);
    expect([await values('Crash', 'Amount'), await states('Crash files'), listing('Crash')]).toEqual([
      ['1', '0'],
      ['a.csv read'],
      [],
    ]);
  });

  test('a file that was read but never moved, as after a crash, is archived and not read again', async () => {
    await setUp('Unmoved');
    drop('Unmoved', { 'a.csv': amounts(1) });
    await run('Unmoved');
    await setUp('Unmoved', { archiveDirectory: 'unmoved-done' });
    await run('Unmoved');
    expect([await values('Unmoved', 'Amount'), listing('unmoved-done')]).toEqual([['1'], ['a.csv']]);
  });

  test('rebuilding for a correction reads the same files, and leaves a new one of their name', async () => {
    await engine.apply({ name: 'Days off', attributes: attributes('N integer') });
    await engine.load('Days off', 'N\n1\n');
    const pipes = [
      { name: 'in', from: 'Again files' },
      { name: 'off', from: 'Days off', dataToRead: 'unread' },
    ];
    await setUp('Again', { archiveDirectory: 'again-done' }, [], {
      pipes,
      attributes: attributes('Amount decimal = in.Amount + off.N'),
    });
    drop('Again', { 'export.csv': amounts(10) });
    await run('Again');
    const tableId = await idOf('Days off');
    const change = {
      action: 'update',
      version: 1,
      values: new Map([[(await table('Days off')).attributes[0]!.id, '2']]),
    } as const;
    await engine.services.get(ChangesService).saveTable(context, { tableId, changes: [change] });
    drop('Again', { 'export.csv': amounts(20) });
    await run('Again');
    expect([await values('Again', 'Amount'), listing('Again')]).toEqual([['10', '2'], ['export.csv']]);
  });

  test('each table that reads a collector gets each file, which is archived after the last', async () => {
    await setUp('Shared', { archiveDirectory: 'shared-done' });
    await model({
      tables: [
        { ...reader('Between', 'Shared'), storageType: 'inMemory' },
        { ...reader('Second', ''), pipes: [{ from: 'Between' }] },
      ],
    });
    drop('Shared', { 'a.csv': amounts(1) });
    await run('Shared');
    expect(listing('Shared')).toEqual(['a.csv']);
    await run('Second');
    await run('Second');
    expect([await values('Second', 'Amount'), listing('Shared')]).toEqual([['1'], []]);
  });

  test('a Static or disabled collector holds its table, and stores nothing itself', async () => {
    await setUp('Held', { static: true });
    drop('Held', { 'a.csv': amounts(1) });
    expect(await run('Held')).toEqual([
      'Held gains no recordset: Held files is Static, and is read only when it is itself run.',
    ]);
    await run('Held files');
    expect(await values('Held', 'Amount')).toEqual(['1']);
    await setUp('Held', { enabled: false });
    expect(await run('Held')).toEqual(['Held gains no recordset: Held files is disabled.']);
    for (const work of [
      () => engine.load('Held files', amounts(1)),
      () => read('Held files', ['Ref']),
      () => rollback('Held files'),
    ])
      expect(await refusal(work)).toContain('Held files is a collector, so it stores no records');
    expect(await refusal(setUp('Held', {}, [], {}, { dataToRead: 'previous' }))).toContain(
      'has no recordsets to choose from',
    );
  });
});

describe('after a rollback', () => {
  test('files are held until they are read again, replaced or rejected, and no restore counts one twice', async () => {
    await setUp('Back', { archiveDirectory: 'back-done' });
    drop('Back', { 'a.csv': amounts(1), 'b.csv': amounts(2), 'c.csv': amounts(3) });
    await run('Back');
    const [id, [a, b, c]] = [
      await idOf('Back files'),
      (await entries('Back files')).map((each) => each.id) as [number, number, number],
    ];
    expect(await refusal(ledger.decide(context, id, [a], 'again'))).toContain('roll back its recordset first');
    await rollback('Back');
    await ledger.decide(context, id, 'held', 'again');
    await restoreLast('Back');
    await run('Back');
    await rollback('Back');
    drop('Back', { 'copy.csv': amounts(3) });
    expect((await run('Back')).join()).toContain('Its ledger holds 3 files since a rollback');
    expect(await states('Back files')).toEqual(['a.csv held', 'b.csv held', 'c.csv held', 'copy.csv duplicate']);
    await ledger.decide(context, id, [a], 'again');
    await ledger.replace(context, id, b, upload(amounts(20)));
    await ledger.decide(context, id, [c], 'reject');
    await run('Back');
    await run('Back');
    expect(await values('Back', 'Amount')).toEqual(['1', '20']);
    expect(await states('Back files')).toEqual([
      'a.csv readAgain',
      'b.csv replaced',
      'c.csv reject',
      'copy.csv duplicate',
      'a.csv read',
      'b.csv read',
    ]);
    expect(await refusal(restoreLast('Back'))).toContain('it has read the same file again, or its replacement');
    await rollback('Back');
    await ledger.decide(context, id, 'held', 'again');
    await run('Back');
    expect(await values('Back', 'Amount')).toEqual(['1', '20']);
  });
});

test('a Daily table builds the days whose files have come, and Re-run From reads them again', async () => {
  const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const daily = { period: 'daily', startDate: day(3) };
  expect(await refusal(setUp('Days', {}, [], daily))).toContain('Nothing ties this pipe to the period');
  await setUp(
    'Days',
    { filePattern: '${toString(_fromDate, "yyyy-MM-dd")}.csv', archiveDirectory: 'days-done' },
    [],
    daily,
  );
  drop('Days', { [`${day(3)}.csv`]: amounts(3), [`${day(1)}.csv`]: amounts(1) });
  expect(await run('Days')).toContain(`Days files has no new file, so Days gains no recordset for ${day(2)}.`);
  drop('Days', { [`${day(2)}.csv`]: amounts(2) });
  await run('Days');
  drop('Days', { [`${day(1)}.csv`]: amounts(10) });
  await engine.runs.run(context, { tableId: await idOf('Days'), force: false, from: day(2) });
  expect((await values('Days', 'Amount')).sort()).toEqual(['10', '2', '3']);
});

test('days with the same empty file are built, and a day with the same records once someone says so', async () => {
  const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  const collector = { filePattern: '${toString(_fromDate, "yyyy-MM-dd")}.csv', archiveDirectory: 'quiet-done' };
  await setUp('Quiet', collector, [], { period: 'daily', startDate: day(4) });
  drop('Quiet', Object.fromEntries([[], [], [7], [7]].map((each, at) => [`${day(4 - at)}.csv`, amounts(...each)])));
  await run('Quiet');
  expect([(await statuses('Quiet')).length, await values('Quiet', 'Amount')]).toEqual([3, ['7']]);
  await ledger.decide(context, await idOf('Quiet files'), [(await entries('Quiet files')).at(-1)!.id], 'again');
  await run('Quiet');
  expect(await values('Quiet', 'Amount')).toEqual(['7', '7']);
  await engine.runs.run(context, { tableId: await idOf('Quiet'), force: false, from: day(4) });
  expect(await values('Quiet', 'Amount')).toEqual(['7', '7']);
});

test('a file that goes back to earlier content is told of, and can be read again', async () => {
  await setUp('Reverts', {}, [], { defaultDataRange: 'latest' });
  const bring = (...numbers: number[]) => (drop('Reverts', { 'rates.csv': amounts(...numbers) }), run('Reverts'));
  await bring(1);
  await bring(2);
  expect((await bring(1)).join()).toContain('rates.csv was not read. It has the same content');
  await ledger.decide(context, await idOf('Reverts files'), [(await entries('Reverts files')).at(-1)!.id], 'again');
  await run('Reverts');
  expect(await values('Reverts', 'Amount')).toEqual(['1']);
  expect(await bring(1)).toEqual(['Reverts files has no new file, so Reverts gains no recordset.']);
  for (const numbers of [[], [3], []]) await bring(...numbers);
  expect([await values('Reverts', 'Amount'), (await statuses('Reverts')).length]).toEqual([[], 6]);
});

test('a look-up reads its files every time, and uses none up', async () => {
  await setUp('Rates', { archiveDirectory: 'rates-done' }, [], { enabled: false });
  drop('Rates', { 'a.csv': amounts(5) });
  const pipes = [{ name: 'rate', from: 'Rates files', type: 'lookup', index: { Ref: '"r5"' } }];
  await model({
    tables: [
      {
        name: 'Priced',
        inputMultiplier: '[2]',
        pipes,
        attributes: attributes('Amount decimal = rate.Amount * _inputMultiplier'),
      },
    ],
  });
  await run('Priced');
  await run('Priced');
  expect([await values('Priced', 'Amount'), await states('Rates files'), listing('Rates')]).toEqual([
    ['10'],
    [],
    ['a.csv'],
  ]);
});

test('a managed file is kept until retention has deleted all that read it, and its content stays known', async () => {
  const managed = engine.services.get(ManagedFilesService);
  const retention = engine.services.get(RetentionService);
  const kept = async () => {
    await retention.tableDataDelete(context, [await idOf('Spent'), await idOf('Spent Too')]);
    await retention.system(context);
    return (await managed.list(context, 'spent', { limit: 9 })).length;
  };
  const brief = { retention: { keepRecordsets: 1 } };
  await setUp('Spent', { tag: 'spent' }, [], brief);
  await model({ tables: [reader('Spent Too', 'Spent')] });
  for (const n of [1, 2]) {
    await managed.receive(context, 'spent', upload(amounts(n)));
    await run('Spent files');
  }
  expect(await kept()).toBe(2);
  await model({ tables: [reader('Spent Too', 'Spent', [], brief)] });
  expect(await kept()).toBe(1);
  await managed.receive(context, 'spent', upload(amounts(1)));
  expect((await run('Spent')).join()).toContain('It has the same content');
});

test('managed files are read by tag, with how they came', async () => {
  const names = [
    '_source',
    '_fromAddr',
    '_toAddress',
    '_subject',
    '_filePathList',
    '_fileName',
    '_sentDate',
    '_importedDate',
  ];
  await setUp(
    'Managed',
    { tag: 'Bank' },
    names.map((name) => `v${name} ${name.endsWith('Date') ? 'datetime' : 'string'} = in.${name}`),
  );
  const managed = engine.services.get(ManagedFilesService);
  const mail = {
    source: 'email',
    from: ['a@example.com'],
    to: ['b@example.com', 'c@example.com'],
    subject: 'May',
    sentAt: new Date(0),
    names: ['m.csv', 'n.pdf'],
  } as const;
  const add = (tag: string, content: string) =>
    managed.add(context, { ...mail, tag, name: 'm.csv', content: Readable.from([Buffer.from(content)]) });
  const first = await add('bank', amounts(1));
  await add('BANK', amounts(1));
  await add('other', amounts(2));
  await managed.remove(context, (await add('bank', amounts(4))).id);
  await managed.receive(context, 'bank', upload(amounts(3)));
  expect(await refusal(managed.receive(context, 'other', upload('')))).toBe('No File Collector has the tag "other".');
  await run('Managed');
  await run('Managed');
  const now = expect.stringMatching(`^${new Date().getUTCFullYear()}`);
  expect(
    await read(
      'Managed',
      names.map((name) => `v${name}`),
    ),
  ).toEqual([
    [
      'email',
      'a@example.com',
      'b@example.com;c@example.com',
      'May',
      'm.csv;n.pdf',
      'm.csv',
      '1970-01-01 00:00:00+00',
      now,
    ],
    ['upload', null, null, null, 'new.csv', 'new.csv', null, now],
  ]);
  expect(await states('Managed files')).toEqual(['m.csv read', 'new.csv read', 'm.csv duplicate']);
  expect(await refusal(managed.remove(context, first.id))).toContain('One that was read is kept');
});

test('a Preview changes nothing, asks what is in doubt, and makes a table that follows renames', async () => {
  drop('Seen', { 'a.csv': 'Order Ref,Day,Amount\n0171,03/04/2026,1.50\n' });
  await model({
    fileCollectors: [{ name: 'Seen files', directory: 'Seen', settleSeconds: 0, archiveDirectory: 'seen-done' }],
  });
  const id = await idOf('Seen files');
  expect((await preview('Seen files')).problem?.message).toContain('both day-first and month-first');
  await previews.answer(context, id, 'dateFormat', 'dd/MM/yyyy');
  expect((await preview('Seen files')).rows).toEqual([['0171', '2026-04-03', '1.50']]);
  expect([await states('Seen files'), existsSync(join(root, 'seen-done'))]).toEqual([[], false]);
  await previews.adopt(context, id, {}, 'Seen');
  await run('Seen');
  expect(await read('Seen', ['Order Ref', 'Day', 'Amount'])).toEqual([['0171', '2026-04-03', '1.50']]);
  await engine.editAttribute('Seen files', 'Day', { name: 'Date' });
  expect((await table('Seen')).attributes.map(({ expression }) => expression)).toEqual([
    'in."Order Ref"',
    'in.Date',
    'in.Amount',
  ]);
});
