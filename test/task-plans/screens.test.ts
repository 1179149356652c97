import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TaskPlansService } from '../../src/task-plan/task-plans.service.js';
import { MAIL_PASSWORD, smtpServer } from '../mail/servers.js';
import { cells, HOSTILE, link, testScreens, words } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';
import { HTMX } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';

const screens = await testScreens();
const { load, apply, rows, work } = screens;
const designer = await screens.signIn('Designer');
const open = async (path: string) => (await designer.get(path, HTMX)).text;

test('in a browser, an administrator adds a mail account from the System Configuration and tests it', async () => {
  const smtp = await smtpServer({ allowInsecureAuth: true });
  const { page } = await screens.browse('Administrator', '/tabs/system/configuration');
  const { tab, press, set, heading, field } = tabsOn(page);
  await press('New mail account');
  await heading('New mail account');
  await set({ Name: 'Office', 'User Name': 'office', Password: MAIL_PASSWORD, 'SMTP Host': '127.0.0.1' });
  await field('SMTP Host').blur();
  await set({ 'SMTP Port': String(smtp.account.smtpPort), 'From Address': 'office@example.com' });
  await press('Apply');
  await press('Test Connection');
  await page.getByText('Check its Port and Security').waitFor();
  await set({ 'SMTP Security': 'None (not encrypted)', Password: MAIL_PASSWORD });
  await press('Test Connection');
  await page.getByText('127.0.0.1 is ready to send.').waitFor();
  expect(await page.content()).not.toContain(MAIL_PASSWORD);
  await expectAccessible(page);
  await press('OK');
  await tab.getByRole('link', { name: 'Office' }).scrollIntoViewIfNeeded();
  await expectAccessible(page);
});

test('in a browser, a plan is made, fails, is suspended and is cleared', async () => {
  await load('Numbers', 'N\n2\n0');
  const attributes = [{ name: 'N', type: 'integer', expression: 'do(warning("Odd"), 10 / in.N)' }];
  await apply({ name: 'Shares', pipes: [{ name: 'in', from: 'Numbers' }], attributes });
  const { page, centre } = await screens.browse('Designer', '/tabs/task-plan/new');
  const { tab, press, set, field } = tabsOn(page);
  await set({ Name: HOSTILE, 'Suspend on Failure': true });
  await press('Add task');
  await set({ Table: 'Shares' });
  await press('Add task');
  await tab.getByRole('group', { name: 'Task 2' }).waitFor();
  await set({ 'Task type': 'System', Mandatory: false });
  await press('Move task 2 up');
  await set({ Hour: '6', 'Day of Month': 'LW' });
  await field('Day of Month').blur();
  await tab.getByText('At 06:00, on the last weekday of the month.').waitFor();
  await press('Add rule');
  await set({ Recipients: 'ops@example.com' });
  await press('Apply');
  await tab.getByRole('list', { name: 'Next times' }).waitFor();
  expect(await rows('select tasks, schedule, notifications from millrace.task_plan where name = $1', HOSTILE)).toEqual([
    {
      tasks: [
        { type: 'system', tableIds: [], mandatory: false },
        { type: 'analysis', tableIds: [await screens.idOf('Shares')], mandatory: true },
      ],
      schedule: '0 6 LW * *',
      notifications: [{ when: '_errors > 0', recipients: 'ops@example.com', subject: null, body: null }],
    },
  ]);
  await expectAccessible(page);
  await press('Run Now');
  await centre.getByRole('button', { name: 'Cancel' }).waitFor();
  await work();
  await centre.getByRole('alert').getByText('division by zero').waitFor();
  await tab.getByRole('button', { name: 'Clear Suspended' }).waitFor();
  await expectAccessible(page);
  await press('Clear Suspended');
  await tab.getByRole('button', { name: 'Run Now' }).waitFor();
  await centre.getByRole('button', { name: 'Run again' }).click();
  await centre.getByRole('button', { name: 'Cancel' }).click();
  await centre.getByText('Cancelled before it began').waitFor();
  await page.goto(`${screens.baseUrl}/console`);
  await centre.getByLabel('Status').selectOption('Failed');
  await centre.getByRole('button', { name: 'Search' }).click();
  await expect.poll(() => centre.locator('tbody tr').count()).toBe(2);
  await expectAccessible(page);
});

test('the console is searched by title, user, kind, status and day, also across pages', async () => {
  const found = async (query: string) => cells(await open(`/console?${query}`)).map((row) => row.slice(0, 3).join(' '));
  expect(await found('what=SHAR&kind=run')).toEqual(['Run Shares Failed']);
  expect(await found('status=warnings')).toEqual(['Run Shares Failed', `Task Plan ${HOSTILE} Failed`]);
  expect(await found('who=cli&kind=import')).toEqual(['Import file.csv into Numbers Complete']);
  await rows(`insert into millrace.activity (kind, title, request, status, actor_name, asked_at, finished_at)
    select 'publish', 'Old', '{}', 'complete', 'cli', '2020-03-30 23:59Z'::timestamptz + n % 2 * interval '1 minute', now()
    from generate_series(1, 120) n`);
  const first = await open('/console?from=2020-03-31&to=2020-03-31');
  expect([cells(first).length, cells(await open(link(first, 'Older'))).length]).toEqual([50, 10]);
  expect(words(await open('/console?what=%25'))).toContain('Nothing matches');
  for (const query of ['kind=x', 'status=x', 'from=yesterday'])
    expect((await designer.get(`/console?${query}`)).status).toBe(422);
});

test("a plan's page counts its runs' errors, and its log downloads with theirs", async () => {
  const [{ id, parent_id: planRun }] = await rows(`select * from millrace.activity where kind = 'run'`);
  const page = await open(`/console/${planRun}`);
  expect(words(page)).toMatch(/Errors 1 Warnings 2 .*Runs .*Shares.*is suspended/);
  expect(page).not.toContain('<script>');
  expect((await designer.get(link(page, 'Download'))).text).toMatch(
    /\twarning\tShares: Odd\n.*\terror\tShares failed/s,
  );
  const log = words((await open(`/console/${id}?level=error`)).split('activity-log"')[2]!.split('</ol>')[0]!);
  expect([log.includes('Shares failed'), log.includes('Odd')]).toEqual([true, false]);
  expect((await (await screens.signIn('Editor')).get(`/console/${id}/log`)).status).toBe(403);
});

test('in a browser, a file collector and a schedule are set up, and the run is followed in the console', async () => {
  mkdirSync(join(screens.dataDir, 'import', 'bank'), { recursive: true });
  writeFileSync(join(screens.dataDir, 'import', 'bank', 'march.csv'), 'Account,Paid\nA1,1.50\nB2,2\n');
  const { page, centre } = await screens.browse('Designer', '/tabs/file-collector/new');
  const { tab, press, set, heading } = tabsOn(page);
  await set({ Name: 'Bank Files', Directory: 'bank', 'Settle Seconds': '0' });
  await press('Apply');
  await press('Preview');
  await centre.getByRole('cell', { name: 'B2' }).waitFor();
  await centre.getByLabel('Table name').fill('Payments');
  await centre.getByRole('button', { name: 'Make its table' }).click();
  await expect.poll(() => screens.idOf('Payments')).toBeDefined();

  await page.goto(`${screens.baseUrl}/tabs/task-plan/new`);
  await heading('New task plan');
  await set({ Name: 'Mornings' });
  await press('Add task');
  await set({ Table: 'Payments', Hour: '7', Month: 'JAN', 'Day of Month': '1W' });
  await press('Apply');
  await tab.getByRole('list', { name: 'Next times' }).waitFor();
  await press('OK');
  await rows(`update millrace.task_plan_state set due_at = now() where timetable = 'UTC 0 7 1W JAN *'`);
  await screens.app.get(TaskPlansService).tick();

  await page.getByRole('link', { name: 'Console' }).click();
  await centre.getByRole('link', { name: 'Mornings' }).click();
  await centre.getByRole('status').getByText('Queued').waitFor();
  await work();
  await centre.getByRole('status').getByText('Complete').waitFor();
  expect(await centre.innerText()).toMatch(/Schedule.*march\.csv.*Read\s+26 bytes\s+2/s);
  await expectAccessible(page);
  await centre.getByRole('link', { name: 'Payments' }).click();
  await centre.getByRole('link', { name: 'Show Data' }).click();
  await centre.getByText('1.50').waitFor();
});
