import { buffer } from 'node:stream/consumers';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { ActivitiesService } from '../../src/console/activities.service.js';
import { InboxService } from '../../src/mail/inbox.service.js';
import { SecretFieldsService } from '../../src/model/secret-fields.service.js';
import { httpServer, mariaDb } from '../datasource/servers.js';
import { imapServer, smtpServer } from '../mail/servers.js';
import { EVENTUALLY, testEngine } from '../support/engine.js';
import { plansOn } from './support.js';

const engine = await testEngine();
const { context, services, models, statuses } = engine;
const { applyFile, account, plan, runsOf, makeDue, rows } = plansOn(engine);
const FEES = [
  [
    { Account: 'A1', Fee: 0.1 },
    { Account: 'B2', Fee: 2 },
  ],
  [{ Account: 'D4', Fee: 4.25 }],
];
const [smtp, imap, maria, api] = await Promise.all([
  smtpServer(),
  imapServer(),
  mariaDb(),
  httpServer(({ method, url }, response) => {
    const items = method === 'GET' ? (FEES[Number(url.split('page=')[1]) - 1] ?? []) : [];
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify({ items }));
  }),
]);
const mailbox = imap.mailbox('statements');

const accountAnd = (name: string) => [{ name: 'Account' }, { name, type: 'decimal' }];
const collected = (name: string, from: string, amount: string) => ({
  name,
  pipes: [{ name: 'in', from }],
  attributes: accountAnd(amount).map((attribute) => ({ ...attribute, expression: `in.${attribute.name}` })),
});
const pushed = { pipes: [{ name: 'in', from: 'Owed', type: 'push' }] };

const MODEL = {
  datasources: [
    { name: 'Ledger', type: 'mysql', ...maria.login, tls: 'off' },
    { name: 'Billing', type: 'http', baseUrl: api.url },
  ],
  fileCollectors: [{ name: 'Statements', sourceType: 'managedFile', tag: 'bank', attributes: accountAnd('Paid') }],
  databaseCollectors: [
    { name: 'Invoice Rows', datasource: 'Ledger', statement: 'select * from invoices', attributes: accountAnd('Net') },
  ],
  httpCollectors: [
    {
      name: 'Fee Pages',
      datasource: 'Billing',
      url: 'fees',
      recordPath: 'items',
      paging: 'page',
      pagingParameter: 'page',
      attributes: accountAnd('Fee'),
    },
  ],
  tables: [
    collected('Payments', 'Statements', 'Paid'),
    collected('Invoices', 'Invoice Rows', 'Net'),
    collected('Fees', 'Fee Pages', 'Fee'),
    {
      name: 'Owed',
      type: 'merge',
      pipes: Object.entries({ pay: 'Payments', inv: 'Invoices', fee: 'Fees' }).map(([name, from]) => ({
        name,
        from,
        group: ['Account'],
      })),
      attributes: [
        { name: 'Account', expression: '_key[1]' },
        { name: 'Owed', type: 'decimal', decimalPlaces: 2, expression: 'sum(inv.Net) + sum(fee.Fee) - sum(pay.Paid)' },
      ],
    },
  ],
  fileExporters: [
    {
      name: 'Report',
      ...pushed,
      format: 'xlsx',
      destination: 'email',
      fileName: 'owed.xlsx',
      recipients: 'finance@example.com',
    },
  ],
  databaseExporters: [
    {
      name: 'Write Back',
      ...pushed,
      datasource: 'Ledger',
      statement: 'insert into owed values ({in.Account}, {in.Owed})',
    },
  ],
  httpExporters: [
    {
      name: 'Chase',
      ...pushed,
      datasource: 'Billing',
      url: 'chase/${in.Account}',
      bodyType: 'text',
      body: '${in.Owed}',
    },
  ],
};

const PLAN = {
  name: 'Reconcile',
  suspendOnFailure: true,
  schedule: '0 2 1 1 *',
  tasks: [{ type: 'analysis', tables: ['Owed'] }],
  notifications: [
    {
      when: '_errors == 0',
      recipients: 'log@example.com',
      subject: '${_fileCount} files',
      body: '${_file.name}\n${_file.records}\n${_file[1].size}',
    },
    {
      when: '_suspended',
      recipients: 'ops@example.com',
      subject: '${_taskPlan}: ${_error.table}',
      body: '${_error.message}',
    },
  ],
};

const OWED = [
  ['A1', '50.20'],
  ['B2', '2.00'],
  ['C3', '-7.00'],
  ['D4', '4.25'],
];

const STATEMENT = 'Account,Paid\nA1,100.00\nB2,80.50\nC3,7\n';
const posted = () => api.received.filter(({ method }) => method === 'POST').map(({ url, body }) => [url, body]);
let planId: number;

async function mailZipped(name: string, content: string) {
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(content), `${name}.csv`);
  zip.end();
  await mailbox.deliver({ attachments: [{ filename: `${name}.zip`, content: await buffer(zip.outputStream) }] });
}

/** Lets the plan's time come once the workers have collected the mail, and gives what then reaches this address. */
async function mailAfterFiring(address: string) {
  await expect.poll(mailbox.unread, EVENTUALLY).toEqual([]);
  await makeDue(planId);
  const find = () => smtp.received.find(({ recipients }) => recipients.includes(address));
  const failures = () => rows('select title, failure from millrace.activity where failure is not null');
  await expect
    .poll(() => smtp.received.some(({ recipients }) => /^(log|ops)@/.test(recipients[0]!)), EVENTUALLY)
    .toBe(true);
  expect(find(), JSON.stringify(await failures())).toBeDefined();
  return find()!;
}

test('a mailed file is merged on a schedule with database rows and web pages, and the result goes out three ways', async () => {
  await maria.query(`create table invoices (Account text, Net decimal(12, 2));
    insert into invoices values ('A1', 120.10), ('A1', 30), ('B2', 80.50);
    create table owed (account varchar(10) primary key, owed decimal(12, 2))`);
  await models.change(context, {
    publish: 'now',
    edit: async (model) => ({ model: { ...model, system: { ...model.system, allowedHosts: [api.host] } } }),
  });
  await account({ ...smtp.account, ...mailbox.account, tag: 'bank' });
  await applyFile(MODEL);
  await services.get(SecretFieldsService).saveNamed(context, 'Ledger', undefined, maria.password);
  planId = await plan(PLAN);
  await mailZipped('march', STATEMENT);
  await Promise.all([engine.worker(), engine.worker()]);

  const summary = await mailAfterFiring('log@example.com');
  expect(await runsOf(planId)).toMatchObject([{ status: 'complete', actor_name: 'Schedule' }]);
  expect([summary.subject, summary.text]).toEqual(['2 files', expect.stringMatching(/^march.*\nowed.xlsx\n3\n4\n\d+/)]);
  const exported = await new ActivitiesService().list(context, { limit: 9 }, { kind: 'export' });
  expect(exported).toMatchObject([{ title: 'Owed', errors: 0 }]);
  const [report] = smtp.received.splice(0);
  expect([report!.recipients, report!.attachments.map(({ filename }) => filename)]).toEqual([
    ['finance@example.com'],
    ['owed.xlsx'],
  ]);
  const [sheet] = (await new ExcelJS.Workbook().xlsx.load(report!.attachments[0]!.content)).worksheets;
  expect(
    sheet!
      .getSheetValues()
      .slice(2)
      .map((row) => (row as unknown[]).slice(1, 3)),
  ).toEqual(OWED.map(([key, owed]) => [key, Number(owed)]));
  expect((await maria.query('select * from owed order by account')).map(Object.values)).toEqual(OWED);
  expect(posted().map(([url, body]) => [url, Number(body)])).toEqual(
    OWED.map(([key, owed]) => [`/chase/${key}`, Number(owed)]),
  );
});

test('a bad file then suspends the plan, nothing goes out, and the notification names the error', async () => {
  await mailZipped('april', 'Account,Paid\nA1,5\nB2,eighty\n');
  await rows('update millrace.inbox set polled_at = null');
  await services.get(InboxService).pollDue();

  const { subject, text } = await mailAfterFiring('ops@example.com');
  expect(subject).toBe('Reconcile: Payments');
  for (const part of ['april', 'line 3', 'Paid', 'eighty']) expect(text!.toLowerCase()).toContain(part.toLowerCase());
  expect(await rows('select from millrace.task_plan_state where suspended_at is not null')).toHaveLength(1);
  expect([smtp.received.length, posted().length, await statuses('Owed')]).toEqual([1, OWED.length, ['complete']]);
});
