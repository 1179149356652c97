import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { TaskPlansService } from '../../src/task-plan/task-plans.service.js';
import { behindTheModel } from '../support/behind-the-model.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { afterFile } from '../support/clean-up.js';
import { signInOn } from '../support/portal.js';
import { form, testApi } from './client.js';

const { portal, as, startWorker } = await testApi();
const [api, editor, administrator] = [await as('Designer'), await as('Editor'), await as('Administrator')];

await api.ok('POST /model', {
  millrace: 1,
  fileTables: [{ name: 'Scans' }],
  tables: [
    {
      name: 'Lines',
      attributes: [{ name: 'Id', primaryKey: true }, { name: 'Net', type: 'decimal' }, { name: 'Why' }],
      actions: [
        {
          name: 'Explain',
          inputForm: [{ name: 'Reason', mandatory: true }],
          fileTable: 'Scans',
          steps: [{ do: 'update', set: { Why: '_prompt.Reason' } }],
          resultMessage: 'Explained.',
        },
        { name: 'Clear', actsOn: 'filtered', steps: [{ do: 'update', set: { Net: '0' } }], runTable: 'Shares' },
      ],
    },
    {
      name: 'Shares',
      pipes: [{ name: 'in', from: 'Lines' }],
      attributes: [{ name: 'Share', type: 'decimal', decimalPlaces: 2, expression: '10 / in.Net' }],
    },
  ],
  taskPlans: [{ name: 'Morning', suspendOnFailure: true, tasks: [{ type: 'analysis', tables: ['Shares'] }] }],
});

const column = async (table: string, name: string) =>
  (await api.ok(`GET /tables/${table}/records`)).records.map(({ values }) => values[name]);

describe('the model', () => {
  test('an object is made, read, renamed and deleted as its document', async () => {
    const made = await api.ok('POST /model/sequences?dryRun=true', { name: 'Tickets', startValue: 1000 });
    expect(made).toMatchObject({ dryRun: true, changes: [{ action: 'create', type: 'sequence', name: 'Tickets' }] });
    expect(await api.ok('GET /model/sequences')).toEqual({ sequences: [] });
    await api.ok('POST /model/sequences', { name: 'Tickets', startValue: 1000 });
    expect(await api.refusal('POST /model/sequences', { name: 'tickets' })).toMatch(/^409 conflict name/);
    const document = await api.ok('GET /model/sequences/tickets');
    await api.ok('PUT /model/sequences/Tickets', { ...document, name: 'Cases' });
    expect(await api.ok('GET /model/sequences')).toEqual({ sequences: [{ ...document, name: 'Cases' }] });
    expect(await api.ok('GET /model')).toContain('name: Cases');
    await api.ok('DELETE /model/sequences/Cases');
    expect(await api.refusal('PUT /model/sequences/Cases', {})).toMatch(/^404/);
  });

  test('a mistake is put down to its field, and a rename reaches what uses it', async () => {
    const wrong = { name: 'Bad', attributes: [{ name: 'A' }, { name: 'B', type: 'money' }] };
    expect(await api.refusal('POST /model/tables', wrong)).toMatch(/^422 refused attributes\[1\]\.type: Bad/);
    expect(await api.refusal('POST /model', { millrace: 1, tables: [wrong] })).toMatch(
      /tables\[0\]\.attributes\[1\]\.type: The model file, line 1/,
    );
    const attributes = '/model/tables/Shares/attributes';
    expect(await api.refusal(`POST ${attributes}`, { name: 'C', tipe: 'date' })).toMatch(/^422 refused tipe/);
    expect(await api.refusal(`POST ${attributes}`, { name: 'C', expression: 'in.Nope' })).toMatch(
      /^422 refused expression: .*Nope/,
    );
    expect(await api.refusal('DELETE /model/tables/Lines')).toMatch(/^422/);
    await api.ok('PUT /model/tables/Lines/attributes/Net', { name: 'Amount', type: 'decimal' });
    expect((await api.ok(`GET ${attributes}/Share`)).expression).toBe('10 / in.Amount');
    await api.ok('PUT /model/tables/Lines/attributes/Amount', { name: 'Net', type: 'decimal' });
  });

  test('stored values are lost only where that is allowed', async () => {
    await api.ok('POST /model/tables', { name: 'Notes', attributes: [{ name: 'A' }, { name: 'B' }, { name: 'C' }] });
    await api.ok('POST /tables/Notes/records', { values: { A: 'a', B: 'b', C: 'c' } });
    for (const [route, body] of [
      ['PUT /model/tables/Notes/attributes/C', { name: 'C', type: 'integer' }],
      ['PUT /model/tables/Notes', { name: 'Notes', attributes: [{ name: 'A' }] }],
      ['DELETE /model/tables/Notes'],
    ] as const) {
      expect(await api.refusal(route, body)).toMatch(/^409 dataLoss/);
      await api.ok(`${route}?allowDataLoss=true`, body);
    }
  });

  test('Access Permissions hold, and outlast a document that leaves them out', async () => {
    const attributes = [{ name: 'Pay' }];
    const views = [{ name: 'Inner', viewedBy: ['Administrators'] }];
    await administrator.ok('POST /model/tables', { name: 'Salaries', viewedBy: ['Administrators'], attributes });
    await administrator.ok('POST /model/tables', { name: 'Open', attributes, views });
    await administrator.ok('PUT /model/tables/Salaries', { name: 'Salaries', attributes });
    await administrator.ok('PUT /model/tables/Open/views/Inner', { name: 'Inner' });
    for (const path of ['/tables', '/model/tables', '/model'])
      expect((await api.send('GET', path)).text, path).not.toContain('Salaries');
    for (const path of ['/tables/Open', '/model/tables/Open/views'])
      expect((await api.send('GET', path)).text, path).not.toContain('Inner');
    for (const route of [
      ...['GET /tables/Salaries', 'GET /tables/Salaries/records', 'GET /tables/Open/records?view=Inner'],
      ...['GET /model/tables/Salaries', 'GET /model/tables/Salaries/attributes', 'DELETE /model/tables/Salaries'],
    ])
      expect(await api.refusal(route), route).toMatch(/^403/);
  });
});

describe('work', () => {
  test('queued work says where to follow it, and can be cancelled', async () => {
    const { status, headers, json } = await api.send('POST', '/tables/Shares/runs');
    expect([status, json.status, headers.get('location')]).toEqual([202, 'queued', `/api/activities/${json.id}`]);
    expect((await api.ok(`GET /activities/${json.id}?wait=1`)).status).toBe('queued');
    expect(await editor.refusal(`GET /activities/${json.id}`)).toMatch(/^403/);
    expect((await api.ok(`POST /activities/${json.id}/cancel`)).status).toBe('cancelled');
    await startWorker();
  });

  test("an import takes the command's options, once for each key", async () => {
    const route = 'POST /tables/Lines/imports?wait=30&decimal=,&skipBadRows=true&columns={"Ref":"Id"}';
    const [content, key] = ['Ref;Net;Why\na;2,5;\nb;4;\nc;lots;\n', { 'Idempotency-Key': 'import' }];
    const { id, recordsets } = await editor.ok(route, form(content), key);
    expect((await editor.ok(route, form(content), key)).id).toBe(id);
    expect(await editor.refusal(route, form('Ref;Net\n'), key)).toMatch(/^409/);
    expect((await portal.pool.query('select from millrace.upload')).rowCount).toBe(0);
    expect(await column('Lines', 'Net')).toEqual(['2.5', '4']);
    expect(await editor.ok(`GET /tables/Lines/recordsets/${recordsets[0].id}/original`)).toBe(content);
    expect(await editor.ok(`GET /tables/Lines/recordsets/${recordsets[0].id}/rejected`)).toContain('lots');
    expect(await editor.ok(`GET /activities/${id}/log`)).toContain('data.csv');
    await editor.ok('POST /tables/Lines/imports?wait=30&key=Id&forget=true', form('Id,Net,Why\nb,5,\n'));
    expect(await column('Lines', 'Net')).toEqual(['2.5', '5']);
  });

  test('an import that cannot be done says why', async () => {
    const [route, dates] = ['POST /tables/Days/imports?wait=30', 'Day\n03/04/2026\n'];
    expect(await editor.refusal(route, form(dates))).toMatch(/^403/);
    expect(await api.refusal(route, dates)).toMatch(/^400 malformed file/);
    expect(await api.refusal(`${route}&headerRow=-1`, form(dates))).toMatch(/^422 refused headerRow/);
    expect(await api.refusal(route, form(dates))).toMatch(/^422 failed dateFormat: Give "/);
    await api.ok(`${route}&dateFormat=dd/MM/yyyy&append=true`, form(dates));
    expect(await api.refusal(route, form(dates))).toMatch(/^422 failed/);
    await api.ok(`${route}&force=true`, form(dates));
    expect(await column('Days', 'Day')).toEqual(['2026-04-03', '2026-04-03']);
  });

  test('a file is stored once for each key, and fetched whole or in part', async () => {
    const upload = () =>
      editor.ok('POST /tables/Scans/files?label=First&folder=7', form('hello', 'é.txt'), { 'Idempotency-Key': 'file' });
    const file = await upload();
    expect([await upload(), await column('Scans', 'Label')]).toEqual([file, ['First']]);
    expect(file).toMatchObject({ fileName: 'é.txt', folderId: '7', size: 5 });
    expect(await editor.ok(`GET /tables/Scans/files/${file.uid}`)).toBe('hello');
    expect(await editor.ok(`GET /tables/Scans/files/${file.uid}`, undefined, { Range: 'bytes=1-2' })).toBe('el');
    await portal.pool.query(
      behindTheModel('update millrace.system set revision = revision + 1, max_upload_megabytes = 1'),
    );
    for (const route of ['POST /tables/Scans/files', 'POST /tables/Lines/imports'])
      expect(await editor.refusal(route, form('x'.repeat(2 ** 20 + 1)))).toContain('Maximum Upload Size');
  });

  test('a run is waited for, previewed, rolled back and restored', async () => {
    const run = await api.ok('POST /tables/Shares/runs?wait=30', { force: true });
    expect(run).toMatchObject({ status: 'complete', recordsets: [{ table: 'Shares', records: 2 }] });
    expect((await api.ok('GET /activities?kind=run&limit=1')).activities).toMatchObject([{ id: run.id }]);
    const preview = await api.ok('POST /tables/Lines/rollback?dryRun=true', { all: true, downstream: true });
    expect(preview.removed).toContainEqual(expect.objectContaining({ table: 'Shares', cause: 'downstream' }));
    expect(await api.refusal('POST /tables/Lines/rollback', { all: true, last: 1 })).toMatch(/^422 .*just one of/);
    expect(await api.refusal(`POST /tables/Lines/rollback?previewed=${preview.digest}`, { last: 1 })).toContain(
      'preview',
    );
    await api.ok(`POST /activities/${run.id}/rollback`);
    expect((await api.ok('GET /tables/Shares/recordsets')).recordsets).toMatchObject([
      { run: run.id, status: 'rolledBack' },
    ]);
    const { digest } = await api.ok('POST /tables/Shares/restore?dryRun=true');
    expect(await column('Shares', 'Share')).toEqual([]);
    await api.ok(`POST /tables/Shares/restore?previewed=${digest}`);
    expect(await column('Shares', 'Share')).toEqual(['4.00', '2.00']);
    const { entries, next } = await api.ok('GET /audit?kind=rollback&object=shares&limit=1');
    expect(await api.ok(`GET /audit/${entries[0].id}`)).toEqual(entries[0]);
    expect((await api.ok(`GET /audit?kind=rollback&before=${next}`)).entries[0].summary).toContain('Rolled back');
  });

  test('a retried rollback takes no more', async () => {
    for (const Why of ['one', 'two'])
      await api.ok('PATCH /tables/Lines/records', { match: { Id: 'a' }, values: { Why } });
    for (let tries = 0; tries < 2; tries++)
      await api.ok('POST /tables/Lines/rollback', { last: 1 }, { 'Idempotency-Key': 'back' });
    expect(await column('Lines', 'Why')).toEqual(['one', null]);
  });

  test('an action takes records, inputs and files', async () => {
    const route = 'POST /tables/Lines/actions/explain';
    const [{ version }] = (await api.ok('GET /tables/Lines/records')).records;
    expect(await editor.refusal(route, {})).toContain('Say which records');
    expect(await editor.refusal(route, { all: true })).toMatch(/^422 refused inputs\.Reason/);
    const asked = { versions: [version], inputs: { Reason: 'Late' } };
    const result = await editor.ok(route, asked, { 'Idempotency-Key': 'act' });
    expect(result).toMatchObject({ key: 'act', message: 'Explained.', saved: [{ table: 'Lines', updated: 1 }] });
    expect(await editor.ok(route, asked, { 'Idempotency-Key': 'act' })).toEqual(result);
    expect(await editor.ok('GET /tables/Lines/actions/Explain/results/act')).toEqual(result);
    expect(await editor.refusal(route, asked)).toMatch(/^409/);
    const withFile = form('proof', 'proof.txt', 'files');
    withFile.append('request', JSON.stringify({ match: { Id: 'b' }, inputs: { Reason: 'Proved' } }));
    expect((await editor.ok(route, withFile)).files).toMatchObject([{ fileName: 'proof.txt' }]);
    expect(await column('Lines', 'Why')).toEqual(['Late', 'Proved']);
    expect(await editor.refusal('POST /tables/Lines/actions/Clear', { versions: [version] })).toMatch(
      /^422 refused versions/,
    );
  });

  test('work that fails while it is waited for is an error', async () => {
    expect((await api.ok('POST /task-plans/morning/runs?wait=30')).parts).toMatchObject([{ title: 'Shares' }]);
    const { json } = await editor.send('POST', '/tables/Lines/actions/Clear?wait=30', { all: true });
    expect(json.error).toMatchObject({ code: 'failed', message: expect.stringContaining('changes are saved') });
    expect(JSON.stringify((await api.ok(`GET /activities/${json.error.activity}`)).failure)).toMatch(/zero/i);
    await portal.app.get(TaskPlansService).tick();
    expect(await api.refusal('POST /task-plans/Morning/runs?wait=30')).toMatch(/^422 failed/);
    await expect.poll(async () => (await api.ok('GET /task-plans/Morning')).suspendedAt).not.toBeNull();
    expect((await api.ok('DELETE /task-plans/Morning/suspension')).suspendedAt).toBeNull();
  });

  test("the manual's examples run", async () => {
    const cwd = mkdtempSync(join(tmpdir(), 'millrace-api-'));
    afterFile(() => rmSync(cwd, { recursive: true, force: true }));
    const manual = readFileSync('docs/api.md', 'utf8');
    const blocks = (language: string) =>
      [...manual.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block ?? '');
    const env = { PATH: process.env.PATH, API: `${portal.baseUrl}/api`, TOKEN: api.token };
    const { stdout } = await promisify(execFile)('sh', ['-ec', blocks('sh').join('')], { cwd, env });
    const [record, error] = blocks('json').map((block) => JSON.parse(block));
    expect(stdout).toContain(JSON.stringify(record).slice(0, -2));
    expect(readFileSync(join(cwd, 'amounts.csv'), 'utf8')).toContain('A3,999.99');
    expect(await column('Invoices', 'Amount')).toEqual(['120.50', '999.99', '15.10']);
    const lots = { changes: [{ action: 'insert', values: { Invoice: 'A5', Amount: 'lots' } }] };
    expect((await api.send('POST', '/tables/Invoices/changes', lots)).json).toEqual(error);
  });
});

test('the reference is reached from Your account, is searched, and breaks no policy', async () => {
  const page = await (await launchBrowser()).newPage({ viewport: { width: 1280, height: 800 } });
  const complaints: string[] = [];
  page.on('console', (message) => void (message.type() === 'error' && complaints.push(message.text())));
  await page.goto(`${portal.baseUrl}/account`);
  await signInOn(page, await portal.addUser('Viewer'));
  await page.locator('#centre').getByRole('link', { name: 'API' }).click();
  await page.getByLabel('Search the routes').fill('page of records');
  await expect.poll(() => page.locator('.api-method').count()).toBe(3);
  await page.locator('#listRecords summary').press('Enter');
  await expectAccessible(page);
  await page.locator('#listRecords').getByRole('link', { name: 'Page' }).click();
  await page.locator('#shape-Page').getByText('ask for the totals').waitFor();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expectAccessible(page);
  expect(complaints).toEqual([]);
});
