import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { UsersService } from '../../src/access/users.service.js';
import { cancelActivity } from '../../src/engine/activity/cancel.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { smtpServer } from '../mail/servers.js';
import { PROGRAM, testInstallation } from '../support/cli.js';
import { EVENTUALLY, refusal, testEngine } from '../support/engine.js';
import { plansOn } from './support.js';

const cli = await testInstallation();
const engine = await testEngine(cli);
const { context, apply, load, values, statuses, models, modelFiles, jobs } = engine;
const { plans, outbox, applyFile, rows, plan, account, runsOf, logOf, makeDue } = plansOn(engine);
const smtp = await smtpServer();

const computed = (name: string, expression: string, from = 'Numbers') =>
  apply({ name, pipes: [{ name: 'in', from }], attributes: [{ name: 'N', type: 'integer', expression }] });
const analysis = (...tables: string[]) => ({ type: 'analysis', tables });
const work = (id: number) => jobs.activity(id, new AbortController().signal);
const lastRun = async (planId: number) => (await runsOf(planId)).at(-1);
const sent = () => smtp.received.splice(0).map(({ subject, text }) => ({ subject, text: text?.trim() }));
const failing = {
  tasks: [analysis('Shares')],
  notifications: [{ when: '_errors > 0', recipients: 'ops@example.com' }],
};

test('a new installation has a nightly plan, which a model file holds only once it is changed', async () => {
  const [nightly] = (await models.current(context)).taskPlans.values();
  expect(nightly).toMatchObject({ schedule: '0 3 * * *', tasks: [{ type: 'tableDataDelete' }, { type: 'system' }] });
  expect(await modelFiles.dump(context)).toBe('millrace: 1\n');
  await load('Old', 'N\n1');
  await load('Old', 'N\n2');
  await apply({ name: 'Old', retention: { keepRecordsets: 1 }, attributes: [{ name: 'N', type: 'integer' }] });
  await rows(`update millrace.activity set finished_at = now() - interval '91 days'`);
  await plans.run(context, nightly!.id);
  expect(await values('Old', 'N', { range: 'all' })).toEqual(['2']);
  expect(await logOf((await lastRun(nightly!.id)).id)).toMatch(/Deleted .*Old.*Deleted [1-9] old logs/s);
  await plan({ name: nightly!.name, tasks: [{ type: 'system' }] });
  expect(await modelFiles.dump(context)).toContain('Nightly Housekeeping');
});

test('tasks run in order, and only a Mandatory one that fails stops the plan', async () => {
  await load('Numbers', 'N\n2\n0');
  await computed('Doubled', 'in.N * 2');
  await computed('Shares', '10 / in.N');
  await computed('After', 'in.N');
  await account(smtp.account);
  await engine.run('Doubled');
  const tasks = [
    { type: 'rollback', tables: ['Doubled'] },
    { ...analysis('Shares'), mandatory: false },
    analysis('Doubled'),
  ];
  const lenient = await plan({ name: 'Lenient', suspendOnFailure: true, tasks });
  await plans.run(context, lenient);
  await plans.run(context, lenient);
  expect(await statuses('Doubled')).toEqual(['complete', 'rolledBack', 'rolledBack']);

  const strict = await plan({ name: 'Strict', tasks: [analysis('Shares', 'After'), analysis('After')] });
  for (let time = 0; time < 2; time++)
    expect(await refusal(plans.run(context, strict))).toMatch(/Task 1 of 2, Analysis of Shares, After, failed.*zero/is);
  expect(await statuses('After')).toEqual([]);
});

test('a Table data delete task with tables leaves the others alone', async () => {
  for (const name of ['Pruned', 'Spared']) {
    for (const n of [1, 2]) await load(name, `N\n${n}`);
    await apply({ name, retention: { keepRecordsets: 1 }, attributes: [{ name: 'N', type: 'integer' }] });
  }
  await plans.run(context, await plan({ name: 'Prune', tasks: [{ type: 'tableDataDelete', tables: ['Pruned'] }] }));
  const all = { range: 'all' } as const;
  expect([await values('Pruned', 'N', all), await values('Spared', 'N', all)]).toEqual([['2'], ['1', '2']]);
  const objects = engine.services.get(ObjectsService);
  expect(await refusal(objects.remove(context, (await engine.table('Pruned')).id))).toContain('Prune');
});

test('Suspend on Failure holds the plan, by hand and on its schedule, until it is cleared', async () => {
  const id = await plan({ name: 'Held', suspendOnFailure: true, schedule: '0 2 1 1 *', ...failing });
  await refusal(plans.run(context, id));
  expect(sent()).toEqual([
    { subject: 'Held is suspended', text: expect.stringMatching(/Errors: 1\n.*Shares.*zero/is) },
  ]);
  expect(await refusal(plans.queue(context, id))).toContain('suspended');
  await makeDue(id);
  await plans.tick();
  await plans.clearSuspension(context, id);
  await plans.tick();
  expect(await runsOf(id)).toHaveLength(1);
  expect(await rows(`select actor_name from millrace.audit_entry where summary = 'Cleared Suspended'`)).toHaveLength(1);
  await plan({ name: 'Held', suspendOnFailure: true, ...failing, tasks: [analysis('After')] });
  await plans.run(context, id);
  expect(sent()).toEqual([]);
});

test('a notification has every variable of the run', async () => {
  await computed('Noisy', 'do(warning("Odd " + in.N), if(in.N == 0, error("Nought")), info("Seen"), in.N)');
  const body = [
    '${_taskPlan}|${_suspended}|${_errors}|${_warnings}|${_messages}|${_fileCount}|${_user.name}',
    '${_error.message}|${_error.table}|${dateDiff(_error.time, now(), _HOUR)}',
    '${listToString(_warning.message, "+")}|${_warning[2].table}|${countElements(_warning.time)}',
  ].join('\n');
  const notifications = [
    { recipients: 'a@example.com; B <b@example.com>', subject: '${"One\\nBcc: c@example.com"}', body },
    { when: '_warnings > 2', recipients: 'never@example.com' },
  ];
  await plans.run(context, await plan({ name: 'Told', tasks: [analysis('Noisy')], notifications }));
  expect(smtp.received.map(({ recipients }) => recipients)).toEqual([['a@example.com', 'b@example.com']]);
  expect(sent()).toEqual([
    {
      subject: 'One Bcc: c@example.com',
      text: 'Told|false|1|2|4|0|cli\nNoisy: Nought|Noisy|0\nNoisy: Odd 2+Noisy: Odd 0|Noisy|2',
    },
  ]);
});

test("a notification lists the files that were read, and a table has its recordset's id and dates", async () => {
  const folder = join(engine.services.get(SETTINGS).dataDir, 'import', 'in');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'a.csv'), 'N\n1\n2\n3\n');
  const attributes = [
    { name: 'Id', type: 'integer', expression: '_runId' },
    { name: 'From', type: 'datetime', expression: '_fromDate' },
    { name: 'To', type: 'datetime', expression: '_toDate' },
  ];
  await applyFile({
    fileCollectors: [{ name: 'Drop', directory: 'in', settleSeconds: 0, attributes: [{ name: 'N', type: 'integer' }] }],
    tables: [{ name: 'Stamped', pipes: [{ name: 'in', from: 'Drop' }], attributes }],
  });
  const body = '${_file.name}|${_file.path}|${_file.size}|${_file.records}';
  const notifications = [{ recipients: 'a@example.com', subject: '${_fileCount} came', body }];
  const id = await plan({ name: 'Filed', tasks: [analysis('Drop')], notifications });
  await plans.run(context, id);
  await plans.run(context, id);
  expect(sent()).toEqual([
    { subject: '1 came', text: `a.csv|${join(folder, 'a.csv')}|8|3` },
    { subject: '0 came', text: '|||' },
  ]);
  const [made] = await engine.recordsets('Stamped');
  const [[recordsetId, from, to]] = await engine.read('Stamped', ['Id', 'From', 'To']);
  expect([Number(recordsetId), new Date(from!), new Date(to!)]).toEqual([made!.id, made!.fromDate, made!.toDate]);
});

test('messages that the log does not keep are counted, and several errors can be listed', async () => {
  await load('Many', `N\n${Array.from({ length: 1200 }, (_, n) => n).join('\n')}`);
  await computed('Flood', 'do(warning("w"), if(in.N < 2, error("e" + in.N)), in.N)', 'Many');
  const notifications = [
    { recipients: 'a@example.com', subject: '${_warnings} ${_errors}', body: '${_error.message}' },
  ];
  await plans.run(context, await plan({ name: 'Flooded', tasks: [analysis('Flood')], notifications }));
  expect(sent()).toEqual([{ subject: '1200 2', text: expect.stringMatching(/^Flood: e0\W+Flood: e1$/) }]);
});

test('a rule that fails still sends, in the standard words', async () => {
  const notifications = [{ when: '1 / _fileCount > 0', recipients: 'a@example.com', subject: '${1 / _fileCount}' }];
  await refusal(plans.run(context, await plan({ name: 'Clumsy', ...failing, notifications })));
  expect(sent()).toEqual([
    { subject: 'Clumsy had errors', text: expect.stringMatching(/Shares.*Send When: .*zero/is) },
  ]);
});

test('a notification waits for a mail server that is away, and is then sent once', async () => {
  const id = await plan({ name: 'Patient', ...failing });
  smtp.state.away = true;
  await refusal(plans.run(context, id));
  smtp.state.away = false;
  await outbox.deliver();
  expect(sent()).toEqual([]);
  await rows('update millrace.outbox set due_at = now()');
  await Promise.all([outbox.deliver(), outbox.deliver(), outbox.deliver()]);
  expect(sent()).toHaveLength(1);
  expect(await logOf((await lastRun(id)).id)).toMatch(/warning: .*not sent yet.*maintenance.*info: .*was sent/s);

  await plan({ name: 'Patient', ...failing, notifications: [{ recipients: 'nobody@example.com' }] });
  await refusal(plans.run(context, id));
  expect(await logOf((await lastRun(id)).id)).toMatch(/error: .*could not be sent.*No such user/);
  expect(await rows('select from millrace.outbox')).toEqual([]);
});

test('a plan whose worker has died is suspended and notifies, once', async () => {
  const id = await plan({ name: 'Orphan', suspendOnFailure: true, ...failing });
  const { id: activityId } = await plans.queue(context, id);
  await rows(`update millrace.activity set status = 'running', started_at = now() where id = $1`, activityId);
  await jobs.recover();
  await Promise.all([plans.tick(), plans.tick(), plans.tick()]);
  await outbox.deliver();
  expect(sent()).toEqual([{ subject: 'Orphan is suspended', text: expect.stringContaining('Its process stopped') }]);
});

test('with no worker, millrace task reports the run that was killed before it, and --clear lets it run', async () => {
  const id = await plan({ name: 'Killed', suspendOnFailure: true, ...failing, tasks: [analysis('After')] });
  const held = await engine.hold('After');
  const child = spawn(process.execPath, [PROGRAM, 'task', 'Killed'], { env: cli.env, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  await held.reached();
  child.kill('SIGKILL');
  await expect.poll(engine.waiting, EVENTUALLY).toBe(0);
  await held.release();
  expect(await cli.refused('task', 'killed')).toContain('has been suspended');
  expect(sent()).toEqual([{ subject: 'Killed is suspended', text: expect.stringContaining('Its process stopped') }]);
  expect(await cli.ok('task')).toMatch(/^Killed +suspended/m);
  await cli.ok('task', 'Killed', '--clear');
  await cli.ok('task', 'Killed');
  expect(await runsOf(id)).toMatchObject([{ status: 'failed' }, { status: 'complete' }]);
});

test('missed times make one run however many workers look, and a time during a run waits for its end', async () => {
  const id = await plan({ name: 'Timed', schedule: '0 2 1 1 *', tasks: [analysis('After')] });
  const look = () => Promise.all(Array.from({ length: 5 }, () => plans.tick()));
  await look();
  expect(await runsOf(id)).toEqual([]);
  await makeDue(id, '3 years');
  await look();
  expect(await runsOf(id)).toMatchObject([{ status: 'queued', actor_name: 'Schedule' }]);
  expect(await refusal(plans.queue(context, id))).toContain('never overlaps');
  await makeDue(id);
  await look();
  expect(await runsOf(id)).toHaveLength(1);
  for (let time = 0; time < 2; time++) {
    await work((await lastRun(id)).id);
    await look();
  }
  expect(await runsOf(id)).toMatchObject([{ status: 'complete' }, { status: 'complete' }]);
});

test("a schedule follows the system's time zone, and stops while its plan is disabled", async () => {
  const document = { name: 'Zoned', schedule: '0 2 1 1 *', tasks: [analysis('After')] };
  const id = await plan(document);
  const due = async () => (await rows('select due_at from millrace.task_plan_state where id = $1', id))[0].due_at;
  const inZone = (timeZone: string) =>
    models.change(context, {
      publish: 'now',
      edit: async (model) => ({ model: { ...model, system: { ...model.system, timeZone } } }),
    });
  expect((await due()).getUTCHours()).toBe(2);
  await inZone('Asia/Tokyo');
  await plans.tick();
  expect((await due()).getUTCHours()).toBe(17);
  await inZone('UTC');
  await plan({ ...document, enabled: false });
  expect([await due(), await refusal(plans.queue(context, id))]).toEqual([null, expect.stringContaining('disabled')]);
});

test("an Editor starts a plan only through an action, and it then has a Designer's rights", async () => {
  const users = engine.services.get(UsersService);
  const given = { email: 'e@example.com', firstName: 'Test', familyName: 'Editor', password: 'correct horse battery' };
  const editor = { ...context, actor: (await users.actor(await users.add(context, { ...given, role: 'Editor' })))! };
  const id = await plan({ name: 'Lent', tasks: [analysis('After'), { type: 'system' }] });
  for (const forbidden of [
    () => plans.queue(editor, id),
    () => plans.run(editor, id),
    () => plans.clearSuspension(editor, id),
  ])
    expect(await refusal(forbidden)).toContain('Your role');
  await work((await plans.queueForAction(editor, id)).id);
  expect(await lastRun(id)).toMatchObject({ status: 'complete', actor_name: 'Test Editor' });
  expect(await engine.lastActivity('run')).toMatchObject({
    actorName: 'Test Editor',
    parentId: (await lastRun(id)).id,
  });
});

test('cancelling a plan cancels its run, notifies, and does not suspend it', async () => {
  const id = await plan({
    name: 'Stopped',
    suspendOnFailure: true,
    ...failing,
    tasks: [analysis('After'), analysis('Doubled')],
  });
  const held = await engine.hold('After');
  const activity = await plans.queue(context, id);
  const working = work(activity.id);
  await held.reached();
  await cancelActivity(context, activity);
  await working;
  await held.release();
  expect(await rows('select title, status from millrace.activity where parent_id = $1', activity.id)).toEqual([
    { title: 'After', status: 'cancelled' },
  ]);
  await cancelActivity(context, await plans.queue(context, id));
  await plans.tick();
  await outbox.deliver();
  expect(sent()).toEqual([{ subject: 'Stopped had errors', text: expect.stringContaining('stopped before') }]);
});

test.each([
  [{ tasks: [{ type: 'analysis' }] }, /Task 1, Analysis: It needs a table/],
  [{ tasks: [analysis('Numbers')] }, /Numbers has no pull pipe/],
  [{ tasks: [analysis('Numbrs')] }, /no table "Numbrs".*Numbers/],
  [{ tasks: [{ type: 'system', tables: ['Numbers'] }] }, /takes no tables/],
  [{ tasks: [{ type: 'backup' }] }, /one of: analysis/],
  [{ schedule: '0 25 * * *' }, /Schedule cannot have "25" as its Hour/],
  [{ notifications: [{ recipients: 'ops' }] }, /"ops" is not an email address/],
  [{ notifications: [{ when: '_errors > 0' }] }, /Rule 1 needs Recipients/],
  [{ notifications: [{ recipients: 'a@example.com', body: '${_runId}' }] }, /Rule 1, Body: .*_runId/],
])('a model file with %j is refused', async (fields, reason) => {
  expect(await refusal(applyFile({ taskPlans: [{ name: 'Wrong', ...fields }] }))).toMatch(reason);
});

test('more plans than a worker has slots all finish', async () => {
  const ids: number[] = [];
  for (let n = 0; n < 6; n++)
    ids.push(await plan({ name: `Crowd ${n}`, schedule: '0 2 1 1 *', tasks: [analysis('After')] }));
  for (const id of ids) await makeDue(id);
  const { stop } = await engine.worker();
  const ended = async () => (await Promise.all(ids.map(runsOf))).flat().map(({ status }) => status);
  await expect.poll(ended, EVENTUALLY).toEqual(Array(6).fill('complete'));
  await stop();
});
