import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import ExcelJS from 'exceljs';
import { describe, expect, test } from 'vitest';
import { rollBack } from '../../src/engine/rollback/rollback.js';
import { ChangesService } from '../../src/changes/changes.service.js';
import { RetentionService } from '../../src/retention/retention.service.js';
import { smtpServer } from '../mail/servers.js';
import { refusal } from '../support/engine.js';
import { exportingEngine, pull, push } from './support.js';

const engine = await exportingEngine();
const { model, load, deliver, drain, run, files, text, states, listed, sendAgain, table, context, pool } = engine;
const smtp = await smtpServer();

await model({ mailAccounts: [smtp.account] });
await load(
  'Sales',
  `Region,Rep,Amount,Day\nNorth,ann@example.com,10.50,2026-03-01\nSouth,bob@example.com,2.25,2026-03-02\nNorth,ann@example.com,-1.00,2026-03-03\n`,
);

/** A File Exporter that writes to a directory of its own name. */
const exporter = (name: string, more: object) =>
  model({ fileExporters: [{ name, directory: name, pipes: pull('Sales'), ...more }] });
const numbers = (name: string, more = {}) => ({
  name,
  attributes: [{ name: 'N', type: 'integer' }],
  auditManualChanges: false,
  ...more,
});
const contents = (directory: string) =>
  files(directory).map((name) => text(`${directory}/${name}`).split('\n').slice(1, -1).join());

describe('a file', () => {
  test("has the input's attributes, or those that the pipe passes, or the exporter's own", async () => {
    await exporter('Whole', {});
    const log = await run('Whole');
    const [name] = files('Whole');
    expect(name).toMatch(/^Whole-\d+\.csv$/);
    expect(text(`Whole/${name}`).split('\n').slice(0, 2)).toEqual([
      'Region,Rep,Amount,Day',
      'North,ann@example.com,10.50,2026-03-01',
    ]);
    expect(log).toEqual([`Whole: 3 records written to Whole/${name}.`]);
    const { rows } = await pool.query(
      'select direction, name, records::integer from millrace.activity_file order by id desc limit 1',
    );
    expect(rows).toEqual([{ direction: 'written', name, records: 3 }]);

    await exporter('Some', {
      fileName: 'some',
      pipes: pull('Sales', { attributes: [{ attribute: 'Amount', label: 'Net "x"' }, 'Region'], sort: ['Amount'] }),
    });
    await run('Some');
    expect(text('Some/some.csv')).toBe('"Net ""x""",Region\n-1.00,North\n2.25,South\n10.50,North\n');

    const attributes = [
      { name: 'Twice', type: 'decimal', expression: 'in.Amount * 2', local: true },
      { name: 'Note', expression: '"=" + _out.Twice' },
    ];
    await exporter('Own', { fileName: 'own.txt', attributes });
    await run('Own');
    expect(text('Own/own.txt')).toBe("Note\n'=21.00\n'=4.50\n'=-2.00\n");
    expect(await engine.strays()).toEqual([]);
  });

  test('is Excel, JSON or HTML', async () => {
    const attributes = [
      { name: 'Amount', type: 'decimal', expression: 'in.Amount' },
      { name: '<b>', expression: '"<script>" + in.Region' },
    ];
    for (const format of ['xlsx', 'json', 'html']) {
      await exporter('Formats', { fileName: 'out', format, attributes });
      await run('Formats');
    }
    const book = await new ExcelJS.Workbook().xlsx.readFile(join(engine.root, 'Formats/out.xlsx'));
    expect(book.worksheets[0].getRow(2).values).toEqual([undefined, 10.5, '<script>North']);
    expect(JSON.parse(text('Formats/out.json'))[1]).toEqual({ Amount: '2.25', '<b>': '<script>South' });
    expect(text('Formats/out.html')).toContain('<td class="number">10.50</td><td>&lt;script&gt;North</td>');
    expect(text('Formats/out.html')).not.toMatch(/<b>|<script>/);
  });

  test('is written for each value of its name, and for each element of the Input Multiplier', async () => {
    const pipes = pull('Sales', { attributes: ['Amount', 'Region'] });
    await exporter('Split', { directory: 'Split/${in.Region}', fileName: '${toLower(in.Region)}', pipes });
    await run('Split');
    expect(text('Split/North/north.csv')).toBe('Amount,Region\n10.50,North\n-1.00,North\n');
    expect(text('Split/South/south.csv')).toBe('Amount,Region\n2.25,South\n');

    const filter = { all: [{ attribute: 'Amount', is: 'greaterThan', expression: '_inputMultiplier' }] };
    await exporter('Over', {
      fileName: 'over ${_inputMultiplier}',
      inputMultiplier: '[0, 5]',
      pipes: pull('Sales', { attributes: ['Amount'], filter }),
    });
    await run('Over');
    expect([files('Over'), contents('Over')]).toEqual([
      ['over 0.csv', 'over 5.csv'],
      ['10.50,2.25', '10.50'],
    ]);
  });

  test('holds every record of large groups, and a header alone where there are none', async () => {
    const attributes = [{ name: 'N', type: 'integer', expression: '_inputMultiplier' }];
    await exporter('Large', { pipes: [], inputMultiplier: '1..30000', fileName: '${_out.N % 3}', attributes });
    await run('Large');
    expect(contents('Large').map((each) => [each.split(',').length, each.slice(0, 3)])).toEqual([
      [10000, '3,6'],
      [10000, '1,4'],
      [10000, '2,5'],
    ]);
    const filter = { all: [{ attribute: 'Amount', is: 'isNull' }] };
    await exporter('Empty', { fileName: '${_user.name}', pipes: pull('Sales', { attributes: ['Amount'], filter }) });
    await run('Empty');
    expect(text('Empty/cli.csv')).toBe('Amount\n');
  });

  test('never leaves the Export Location, nor replaces another of the same export', async () => {
    await exporter('Safe', { directory: 'Safe/${".."}', fileName: '${"../../" + in.Region}' });
    await run('Safe');
    expect(files('Safe')).toEqual(['__', '__/_._.._North.csv', '__/_._.._South.csv']);
    expect(await refusal(exporter('Safe', { directory: 'a/../..' }))).toContain('cannot lead outside');
    expect(await refusal(exporter('Safe', { fileName: '../x' }))).toContain('cannot hold a slash');

    const outside = join(engine.root, '../outside');
    mkdirSync(outside);
    symlinkSync(outside, join(engine.root, 'link'));
    await exporter('Safe', { directory: 'link/deeper' });
    expect(await refusal(run('Safe'))).toContain('is not inside the Export Location');
    expect(readdirSync(outside)).toEqual([]);

    await exporter('Clash', { fileName: '${if(in.Amount > 5, "a/b", "a:b")}' });
    expect(await refusal(run('Clash'))).toContain('Two of its files would be "Clash/a_b.csv"');
    expect(files('Clash')).toEqual([]);
  });

  test('appears whole or not at all', async () => {
    await exporter('Broken', { fileName: 'out' });
    await run('Broken');
    const before = text('Broken/out.csv');
    await exporter('Broken', {
      fileName: 'out',
      attributes: [{ name: 'Share', type: 'decimal', expression: '1 / (in.Amount + 1)' }],
    });
    expect(await refusal(run('Broken'))).toMatch(/Broken, attribute Share: division by zero.*North/s);
    expect([files('Broken'), text('Broken/out.csv')]).toEqual([['out.csv'], before]);
    expect(await states('Broken')).toEqual(['sent', 'failed']);
  });

  test('goes to each recipient with only their records, and a second attempt leaves out those who have it', async () => {
    const mail = {
      destination: 'email',
      directory: undefined,
      fileName: 'sales',
      subject: 'For ${in.Region}',
      message: 'Hello\n${in.Rep}',
    };
    await exporter('Mailed', { ...mail, recipients: '${replace(in.Rep, "bob", "nobody")}', mailAccount: 'Mail' });
    expect(await refusal(run('Mailed'))).toMatch(/^Mailed failed\..*nobody@example.com/);
    await exporter('Mailed', { ...mail, recipients: '${in.Rep}' });
    await sendAgain('Mailed');
    expect(await states('Mailed')).toEqual(['sent']);
    const seen = smtp.received.splice(0).map(({ recipients, subject, text, attachments: [{ filename, content }] }) => [
      ...[recipients.join(), subject, text?.trim(), filename],
      content
        .toString()
        .match(/North|South/g)
        ?.join(),
    ]);
    expect(seen).toEqual([
      ['ann@example.com', 'For North', 'Hello\nann@example.com', 'sales.csv', 'North,North'],
      ['bob@example.com', 'For South', 'Hello\nbob@example.com', 'sales.csv', 'South'],
    ]);
    expect(await refusal(exporter('Mailed', mail))).toContain('An email needs Recipients.');
  });

  test.each([
    ['Derived', '${_out.To}'],
    ['Dated', '${if(_runId > 0, in.To)}'],
  ])('reaches the right people once an address is corrected, beside volatile values: %s', async (name, recipients) => {
    await load(`${name} People`, 'To\nmia@example.com\nnobody@example.com\n');
    const attributes = [
      { name: 'At', type: 'datetime', expression: 'now()' },
      { name: 'To', expression: 'in.To' },
    ];
    await exporter(name, {
      destination: 'email',
      directory: undefined,
      pipes: pull(`${name} People`),
      attributes,
      recipients,
    });
    await refusal(run(name));
    const people = await table(`${name} People`);
    const change = {
      action: 'update',
      version: 2,
      values: new Map([[people.attributes[0].id, 'al@example.com']]),
    } as const;
    await engine.services.get(ChangesService).saveTable(context, { tableId: people.id, changes: [change] });
    await sendAgain(name);
    expect(smtp.received.splice(0).flatMap(({ recipients }) => recipients)).toEqual([
      'mia@example.com',
      'al@example.com',
    ]);
  });

  test('goes into a file table once, even if its mail has to be sent again', async () => {
    const filed = { destination: 'fileTable', directory: undefined, fileTable: 'Reports', fileName: 'sales' };
    await model({ fileTables: [{ name: 'Reports' }] });
    await exporter('Filed', { ...filed, recipients: 'ann@example.com; nobody@example.com' });
    smtp.state.away = true;
    await refusal(run('Filed'));
    smtp.state.away = false;
    expect((await run('Filed')).join()).toContain('the mail server refused nobody@example.com');
    expect(await engine.values('Reports', 'Name')).toEqual(['sales.csv']);
    expect(smtp.received.splice(0).map(({ text }) => text?.trim())).toEqual([
      'sales.csv is attached. It has 3 records.',
    ]);
    expect(await refusal(exporter('Filed', { ...filed, pipes: push('Reports') }))).toContain('would never stop');
  });
});

describe('an export is due', () => {
  const pushed = (name: string, source: object, pipe = {}, more = {}) =>
    model({
      tables: [numbers(`${name} In`, source)],
      fileExporters: [
        {
          name,
          directory: name,
          fileName: '${padLeft("" + _runId, 4, "0")}',
          pipes: push(`${name} In`, { attributes: ['N'], ...pipe }),
          ...more,
        },
      ],
    });
  const lastRecordset = async (name: string) => (await engine.recordsets(name))[0].id;

  test('for each new recordset, which is all that it sends', async () => {
    await pushed('Adds', { defaultDataRange: 'all' });
    await load('Adds In', 'N\n1\n2\n');
    await load('Adds In', 'N\n3\n');
    expect(await states('Adds')).toEqual(['due', 'due']);
    await drain();
    expect(contents('Adds')).toEqual(['1,2', '3']);
    expect(await run('Adds')).toEqual([
      'Adds has nothing new to send. It sends each recordset of Adds In once. Force sends the whole table.',
    ]);
    await run('Adds', { force: true });
    expect(contents('Adds')).toEqual(['1,2', '3', '1,2,3']);
  });

  test('for a typed record, and for a correction only where the pipe reads a whole range', async () => {
    const audited = { defaultDataRange: 'all', auditManualChanges: true };
    await pushed('Typed', audited);
    await model({
      fileExporters: [
        { name: 'Picture', directory: 'Picture', pipes: push('Typed In', { attributes: ['N'], dataToRead: 'all' }) },
      ],
    });
    const { id, attributes } = await table('Typed In');
    const save = (change) => engine.services.get(ChangesService).saveTable(context, { tableId: id, changes: [change] });
    await save({ action: 'insert', values: new Map([[attributes[0].id, '1']]) });
    await save({ action: 'insert', values: new Map([[attributes[0].id, '2']]) });
    await drain();
    expect([contents('Typed'), contents('Picture')]).toEqual([['1', '2'], ['1,2']]);
    await save({ action: 'update', version: 1, values: new Map([[attributes[0].id, '7']]) });
    await drain();
    expect([contents('Typed'), contents('Picture')]).toEqual([
      ['1', '2'],
      ['1,2', '7,2'],
    ]);
    const amended = async () => (await listed('Typed')).map(({ outcome }) => outcome!.includes('corrected since'));
    expect(await amended()).toEqual([true, false]);
    expect((await run('Typed')).join()).toContain('Corrections since 1 export have not been sent.');
    await sendAgain('Typed', 0);
    expect([contents('Typed'), await amended()]).toEqual([
      ['1', '2', '7'],
      [false, false, false],
    ]);
  });

  test('for what came while it was Static or disabled, once it is run; and it tells of what came before it', async () => {
    const adds = { defaultDataRange: 'all' };
    await pushed('Rests', adds, {}, { static: true });
    for (const numbers of [[1, 2], [3, 4], []]) {
      for (const n of numbers) await deliver('Rests In', `N\n${n}\n`);
      await run('Rests');
    }
    expect(contents('Rests')).toEqual(['1,2', '3', '4']);

    for (const [n, enabled] of [false, true, false, true].entries()) {
      await pushed('Off', adds, {}, { enabled });
      await deliver('Off In', `N\n${n}\n`);
    }
    await run('Off');
    expect(contents('Off')).toEqual(['1', '3', '2']);
    expect((await run('Off')).join()).toContain('It has never sent 1 recordset from before its first export.');
  });

  test('but not for the rebuild of what went with the whole table, of which a rollback warns too', async () => {
    await model({ tables: [numbers('Base', { defaultDataRange: 'all', auditManualChanges: true })] });
    await load('Base', 'N\n1\n');
    const source = {
      defaultDataRange: 'all',
      pipes: pull('Base', { dataToRead: 'unread' }),
      attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }],
    };
    await model({ tables: [numbers('Once In', source)] });
    await run('Once In');
    await pushed('Once', source);
    await run('Once');
    const base = await table('Base');
    const change = { action: 'update', version: 1, values: new Map([[base.attributes[0].id, '5']]) } as const;
    await engine.services.get(ChangesService).saveTable(context, { tableId: base.id, changes: [change] });
    expect((await run('Once')).join()).toContain('stands for data that has been sent already');
    expect(contents('Once')).toEqual(['1']);

    await pushed('Range', { defaultDataRange: 'all' }, { dataToRead: 'all' });
    await deliver('Range In', 'N\n1\n');
    expect((await engine.rollback('Range In')).warnings.join()).toContain('Range has sent these records');
  });

  test("with a warning where its file takes the place of another recordset's", async () => {
    await pushed('Same', { defaultDataRange: 'all' }, {}, { fileName: 'out', static: true });
    await load('Same In', 'N\n1\n');
    expect(await run('Same')).toEqual(['Same: 1 record written to Same/out.csv.']);
    await load('Same In', 'N\n2\n');
    expect((await run('Same'))[0]).toContain('out.csv has replaced a file of that name');
  });

  test('for each period, with its dates; and a run of the exporter itself sends it once', async () => {
    const startDate = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10);
    const attributes = [{ name: 'N', type: 'integer', expression: 'datePart(_fromDate, _DAY)' }];
    await pushed(
      'Daily',
      { period: 'daily', startDate, inputMultiplier: '[1]', attributes, auditManualChanges: undefined },
      {},
      { fileName: '${toString(_fromDate, "yyyy-MM-dd")}' },
    );
    await run('Daily');
    expect(files('Daily')).toHaveLength(2);
    expect([files('Daily')[0], contents('Daily')[0]]).toEqual([`${startDate}.csv`, String(Number(startDate.slice(8)))]);
    expect(await states('Daily')).toEqual(['sent', 'sent']);
  });

  test('for Unread, also from before the pipe; a rebuilt recordset is held back until someone asks', async () => {
    await model({ tables: [numbers('Raw', { defaultDataRange: 'all', auditManualChanges: true })] });
    await load('Raw', 'N\n1\n');
    await load('Raw', 'N\n2\n');
    const attributes = [{ name: 'N', type: 'integer', expression: 'in.N' }];
    await model({ tables: [numbers('Unread In', { defaultDataRange: 'all', pipes: pull('Raw'), attributes })] });
    await run('Unread In');
    await pushed(
      'Unread',
      { defaultDataRange: 'all', pipes: pull('Raw'), attributes },
      { type: 'pull', dataToRead: 'unread' },
    );
    await run('Unread');
    await run('Unread');
    expect(contents('Unread')).toEqual(['1', '2']);
    const raw = await table('Raw');
    const change = { action: 'update', version: 1, values: new Map([[raw.attributes[0].id, '5']]) } as const;
    await engine.services.get(ChangesService).saveTable(context, { tableId: raw.id, changes: [change] });
    expect((await run('Unread')).join()).toContain('stands for data that has been sent already');
    await sendAgain('Unread');
    expect(contents('Unread')).toEqual(['1', '2', '5']);
  });

  test('through an In Memory table, and with a look-up', async () => {
    const attributes = [{ name: 'N', type: 'integer', expression: 'in.N * 10' }];
    await model({
      tables: [
        numbers('Far In', { defaultDataRange: 'all' }),
        { name: 'Between', storageType: 'inMemory', pipes: push('Far In'), attributes },
      ],
      fileExporters: [
        {
          name: 'Far',
          directory: 'Far',
          fileName: '${in.N} of ${countElements(all)}',
          pipes: [...push('Between'), { name: 'all', from: 'Sales', type: 'lookup' }],
        },
      ],
    });
    await deliver('Far In', 'N\n1\n');
    await deliver('Far In', 'N\n2\n');
    expect([files('Far'), contents('Far'), (await listed('Far')).map(({ records }) => records)]).toEqual([
      ['10 of 3.csv', '20 of 3.csv'],
      ['10', '20'],
      [1, 1],
    ]);
  });

  test('and waits for the next run where its own fails first', async () => {
    const pipes = [...push('Late In'), { name: 'rate', from: 'Rate', type: 'lookup' }];
    const rate = (expression: string) => ({
      name: 'Rate',
      inputMultiplier: '[0]',
      attributes: [{ name: 'R', type: 'decimal', expression }],
    });
    await model({
      tables: [numbers('Late In'), rate('1 / _inputMultiplier')],
      fileExporters: [{ name: 'Late', directory: 'Late', pipes }],
    });
    await deliver('Late In', 'N\n1\n');
    await engine.exports.recover();
    expect(await states('Late')).toEqual(['held']);
    await model({ tables: [rate('1')] });
    await run('Late');
    expect([contents('Late'), await states('Late')]).toEqual([['1'], ['sent']]);
  });

  test('unless the exporter is Static or disabled', async () => {
    await pushed('Still', {}, {}, { static: true });
    await deliver('Still In', 'N\n1\n');
    expect(await states('Still')).toEqual([]);
    await run('Still');
    await pushed('Still', {}, {}, { enabled: false });
    await deliver('Still In', 'N\n2\n');
    expect(await refusal(run('Still'))).toContain('disabled');
    expect(contents('Still')).toEqual(['1']);
  });

  test('after a crash, once however many workers take it up; but not after a cancellation', async () => {
    await pushed('Crash', {});
    const end = async (how: string) => {
      await pool.query(`update millrace.activity set ${how} where status = 'queued' and kind = 'run'`);
      await engine.jobs.recover();
      await Promise.all([engine.exports.recover(), engine.exports.recover()]);
    };
    await load('Crash In', 'N\n1\n');
    await end(`status = 'running'`);
    await Promise.all([drain(), drain()]);
    expect([contents('Crash'), await states('Crash')]).toEqual([['1'], ['sent']]);

    await load('Crash In', 'N\n2\n');
    await end(`status = 'running', cancel_asked = true`);
    await drain();
    expect(await states('Crash')).toEqual(['sent', 'held']);
    await run('Crash');
    expect(contents('Crash')).toEqual(['1', '2']);

    await load('Crash In', 'N\n3\n');
    for (let crashes = 0; crashes < 4; crashes++) await end(`status = 'running'`);
    expect((await listed('Crash')).at(-1)).toMatchObject({
      status: 'failed',
      outcome: expect.stringContaining('interrupted'),
    });
  });

  test('once for each recordset where runs overlap', async () => {
    const attributes = [{ name: 'N', type: 'integer', expression: '_runId' }];
    await pushed('Race', { inputMultiplier: '[1]', attributes });
    await Promise.all([run('Race In'), run('Race'), run('Race In'), run('Race')]);
    const built = (await engine.recordsets('Race In')).map(({ id }) => String(id));
    expect(contents('Race').sort()).toEqual(built.sort());
  });

  test('after it has failed, so retention spares its records until it is dismissed', async () => {
    const attributes = [{ name: 'N', type: 'integer', expression: '6 / in.N' }];
    await pushed('Fails', { defaultDataRange: 'all', retention: { keepRecordsets: 1 } }, {}, { attributes });
    await load('Fails In', 'N\n0\n');
    await load('Fails In', 'N\n2\n');
    await load('Fails In', 'N\n3\n');
    await drain();
    expect(await states('Fails')).toEqual(['failed', 'sent', 'sent']);
    const warnings = await pool.query(
      `select message from millrace.log_entry where level = 'warning' and table_name = 'Fails'`,
    );
    expect(warnings.rows).toEqual(Array(2).fill({ message: expect.stringContaining('still has 1 failed export') }));
    await engine.services.get(RetentionService).tableDataDelete(context, [(await table('Fails In')).id]);
    expect(await engine.values('Fails In', 'N')).toEqual(['0', '3']);
    await engine.exports.dismiss(context, (await listed('Fails'))[0].id);
    await engine.services.get(RetentionService).tableDataDelete(context, [(await table('Fails In')).id]);
    expect(await engine.values('Fails In', 'N')).toEqual(['3']);
    await sendAgain('Fails', 0);
    expect((await listed('Fails'))[0].outcome).toContain('Retention has deleted');
  });

  test('until its recordset is rolled back; once it is sent, a rollback says that it stays sent', async () => {
    await pushed('Undo', { defaultDataRange: 'all' });
    const undo = async (recordsetId: number) =>
      (
        await rollBack(context, await engine.models.current(context), {
          tableId: (await table('Undo In')).id,
          recordset: recordsetId,
        })
      ).warnings;
    await deliver('Undo In', 'N\n1\n');
    const sent = await lastRecordset('Undo In');
    await load('Undo In', 'N\n2\n');
    expect(await undo(await lastRecordset('Undo In'))).toEqual([]);
    await drain();
    expect([contents('Undo'), await states('Undo')]).toEqual([['1'], ['sent', 'dropped']]);
    expect(await undo(sent)).toEqual([
      'Undo has sent these records, in 1 export. A rollback does not undo what was sent.',
    ]);
  });
});

test('mistakes are refused where they stand, and renames reach the texts', async () => {
  const wrong = (more: object) => refusal(exporter('Wrong', more));
  expect(await wrong({ fileName: '${in.Regio}' })).toContain('Region');
  expect(await wrong({ fileName: '${in.Region' })).toContain('no closing');
  expect(await wrong({ fileName: '${_response}' })).toMatch(/_response.*HTTP/);
  expect(await wrong({ pipes: [...pull('Sales'), { name: 'more', from: 'Sales' }] })).toContain(
    'one pull or push pipe',
  );
  expect(await wrong({ pipes: pull('Whole') })).toContain('Whole is an exporter');
  expect(await wrong({ attributes: [{ name: 'A', primaryKey: true }] })).toContain('Primary Key applies only');
  expect(await refusal(load('Whole', 'A\n1\n'))).toContain('is an exporter');

  await engine.editAttribute('Sales', 'Region', { name: 'Area' });
  expect(await table('Split')).toMatchObject({ directory: 'Split/${in.Area}', fileName: '${toLower(in.Area)}' });
});
