import { expect, test } from 'vitest';
import { GroupsService } from '../../src/access/groups.service.js';
import { ActionsService } from '../../src/action/actions.service.js';
import { restoreField } from '../../src/audit/restore.js';
import { searchAudit } from '../../src/audit/search.js';
import { ChangesService } from '../../src/changes/changes.service.js';
import { rollBack } from '../../src/engine/rollback/rollback.js';
import { CopyService } from '../../src/model-file/copy.service.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { may } from '../../src/platform/permissions.js';
import { PublishingService } from '../../src/publishing/publishing.service.js';
import { outcomeVariables } from '../../src/task-plan/outcome.js';
import { viewersOf } from '../../src/permissions/restrictions.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { csv, refusal } from '../support/engine.js';
import { HTMX, signInOn } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { MARKER, restrictedInstallation } from './restricted.js';

const { portal, engine, apply, person, payrollId, plan, work } = await restrictedInstallation();
const { services, context, models, table, runs } = engine;
const [objects, groups, publishing] = [
  services.get(ObjectsService),
  services.get(GroupsService),
  services.get(PublishingService),
];
const [outsider, insider] = [await person('Designer'), await person('Designer', true)];

const seenBy = async (who: typeof outsider, name: string) =>
  may((await who.context()).actor, 'view', await table(name));
const asOutsider = async (...tables: object[]) => apply({ tables }, await outsider.context());
function api({ client, token }: typeof outsider, route: string, body?: object) {
  const [method, path] = route.split(' ');
  const headers = { Authorization: `Bearer ${token}` };
  return client.send(`/api${path}`, { method, headers, body: body instanceof FormData ? body : JSON.stringify(body) });
}
const reader = (name: string, from: string, more = {}) => ({
  name,
  pipes: [{ name: 'in', from }],
  attributes: [{ name: 'Note', expression: 'in.Note' }],
  ...more,
});
const plain = (name: string, more = {}) => ({ name, attributes: [{ name: 'Note' }], ...more });

test('a restriction reaches what is in an application and what is made from a table, unless that is shared', async () => {
  for (const name of ['Salaries', 'Contracts', 'Derived', 'Collected', 'Payslips', 'Sent'])
    expect([await seenBy(outsider, name), await seenBy(insider, name)], name).toEqual([false, true]);
  for (const name of ['Desks', 'Shared']) expect(await seenBy(outsider, name), name).toBe(true);
  const tab = await insider.client.get(`/tabs/table/${(await table('Salaries')).id}`, HTMX);
  expect(
    /reaches others through[^]*?<\/p>/
      .exec(tab.text)?.[0]
      .match(/\w+(?=<\/a>)/g)
      ?.sort(),
  ).toEqual(['Failing', 'Payslips', 'Shared']);
  const administrator = await person('Administrator');
  expect((await administrator.client.get(`/tables/${(await table('Salaries')).id}`)).text).toContain(MARKER);
});

test('lists leave out what is hidden, and an open table beside it still works', async () => {
  const viewer = await person('Viewer');
  for (const { client } of [outsider, viewer]) {
    for (const path of ['/', '/repository', '/palette?q=sal', '/palette?q=for', '/analysis-models/graph', '/import'])
      expect((await client.get(path, HTMX)).text, path).not.toMatch(/Salaries|For payroll|With holder|Contracts/);
    const desks = await table('Desks');
    for (const path of ['', '/records/1', '/records/1/related', '/download'])
      expect((await client.get(`/tables/${desks.id}${path}`)).status, path).toBe(200);
    expect((await client.get(`/views/${desks.views[2].id}`)).status).toBe(403);
  }
  expect(await engine.modelFiles.dump(await outsider.context())).not.toContain('name: Salaries');
  expect(await publishing.deletedTables(await outsider.context())).toEqual([]);
  expect(await publishing.deletedTables(await insider.context())).toHaveLength(2);
  expect((await api(viewer, 'GET /tables/Salarie')).text).not.toContain('Salaries');
  expect((await api(insider, 'GET /tables/Salarie')).text).toContain('Salaries');
  const [shared, desks] = [await table('Shared'), await table('Desks')];
  const read = `/tables/${shared.id}/recordsets/${(await engine.recordsets('Shared'))[0].id}`;
  expect((await insider.client.get(read, HTMX)).text).toContain('What it read');
  expect((await viewer.client.get(read, HTMX)).text).not.toContain('What it read');
  expect((await viewer.client.get(`/tables/${desks.id}/records/1?view=${desks.views[2].id}`)).status).toBe(403);
});

test('a Designer cannot reach a hidden table through the model, nor lift its restriction', async () => {
  const [who, salaries, shared] = [await outsider.context(), await table('Salaries'), await table('Shared')];
  const attempts = [
    () => asOutsider(reader('Mine', 'Salaries', { followsInputs: false })),
    () => asOutsider(reader('Shared', 'Salaries', { followsInputs: false })),
    () =>
      asOutsider(
        plain('Mine', { relationships: [{ name: 'To', foreignKey: 'Note', refersTo: 'Salaries', key: 'Code' }] }),
      ),
    () => asOutsider(plain('Mine', { application: 'HR' })),
    () => asOutsider(plain('Salaries', { viewedBy: 'all' })),
    () => apply({ applications: [{ name: 'HR', viewedBy: 'all' }] }, who),
    () => apply({ taskPlans: [{ name: 'Mine', tasks: [{ type: 'analysis', tables: ['Failing'] }] }] }, who),
    () => apply({ fileCollectors: [{ name: 'Mine', sourceType: 'managedFile', tag: 'BANK' }] }, who),
    () => apply({ fileCollectors: [{ name: 'Mine', sourceType: 'managedFile', tag: 'Closed' }] }, who),
    () => apply({ fileExporters: [{ name: 'Mine', pipes: [{ name: 'in', from: 'Derived' }] }] }, who),
    () => services.get(CopyService).copy(who, salaries.id),
    () => services.get(CopyService).copy(who, shared.id),
    () => objects.remove(who, salaries.attributes[1].id, 'any'),
    () => runs.queue(who, { tableId: shared.id, force: false }),
  ];
  for (const attempt of attempts)
    expect(await refusal(attempt), String(attempt)).toMatch(/Access Permissions|could then not change|may not view/);
  const [entry] = await searchAudit(context, { object: 'Salaries', kind: 'configuration' }, { entries: 1 });
  expect(await refusal(restoreField(who, models, entry.id, 0))).toContain('no such change');
  await apply({
    datasources: [{ name: 'Ledger', type: 'http', baseUrl: 'http://127.0.0.1:1', viewedBy: ['Payroll'] }],
  });
  expect(await refusal(apply({ httpCollectors: [{ name: 'Mine', datasource: 'Ledger' }] }, who))).toContain(
    'to view Ledger',
  );
});

test('an outsider cannot preview the expressions of a shared table', async () => {
  const ask = async (who: typeof outsider, id: number) =>
    (
      await who.client.post(`/tabs/attribute/${id}/expression/preview`, {
        _control: 'expression',
        name: 'Size',
        expression: 'in.Note',
      })
    ).text;
  const { id } = (await table('Shared')).attributes[0];
  expect(await ask(insider, id)).toContain(MARKER);
  expect(await ask(outsider, id)).toContain('Access Permissions do not allow');
});

test('a Designer can build on a shared table, and a rename follows into hidden ones', async () => {
  await asOutsider({
    name: 'Sizes',
    pipes: [{ name: 'in', from: 'Shared' }],
    attributes: [{ name: 'Size', type: 'integer', expression: 'in.Size' }],
  });
  await runs.run(await outsider.context(), { tableId: (await table('Sizes')).id, force: false });
  expect(await engine.values('Sizes', 'Size')).toEqual(['1']);
  await apply({ tables: [plain('Open'), reader('Closed', 'Open', { viewedBy: ['Payroll'] })] });
  const told = await asOutsider({ name: 'Open', attributes: [{ name: 'Text', renamedFrom: 'Note' }] });
  expect(told.map(({ root }) => root.name)).toEqual(['Open']);
  expect((await table('Closed')).attributes[0].expression).toBe('in.Text');
});

test('an outsider cannot redirect a collector that a hidden table looks up in', async () => {
  const collector = { name: 'Lookup', datasource: 'Web', url: 'a', attributes: [{ name: 'Note' }] };
  const asked = { name: 'web', from: 'Lookup', type: 'lookup', index: { Note: 'in.Note' } };
  await apply({
    datasources: [{ name: 'Web', type: 'http', baseUrl: 'http://127.0.0.1:1' }],
    httpCollectors: [collector],
    tables: [reader('Asking', 'Salaries', { pipes: [{ name: 'in', from: 'Salaries' }, asked] })],
  });
  expect(await refusal(apply({ httpCollectors: [{ ...collector, url: 'b' }] }, await outsider.context()))).toContain(
    'what goes into Lookup',
  );
});

test('Changed By holds for records, imports, rollbacks and the definition', async () => {
  await apply({ tables: [plain('Rates', { changedBy: ['Payroll'] })] });
  await engine.load('Rates', csv('Note', [['x']]));
  const { id: tableId } = await table('Rates');
  const attempts = (who: typeof context) => [
    () => services.get(ChangesService).saveTable(who, { tableId, changes: [{ action: 'insert', values: new Map() }] }),
    () => engine.imports.import(who, engine.importRequest('Rates', csv('Note', [['y']]))),
    async () => rollBack(who, await models.current(who), { tableId, last: 1 }),
    () => apply({ tables: [plain('Rates', { description: 'Mine' })] }, who),
  ];
  for (const attempt of attempts(await outsider.context()))
    expect(await refusal(attempt)).toContain('do not allow you to change');
  for (const attempt of attempts(await insider.context())) await attempt();
  expect((await outsider.client.get(`/tables/${tableId}`)).status).toBe(200);
});

test('Changed By holds on each route of the API and the portal that writes', async () => {
  const { id } = await table('Rates');
  const [{ version, uid }] = JSON.parse((await api(outsider, 'GET /tables/Rates/records')).text).records;
  const [values, file] = [{ Note: 'z' }, new FormData()];
  file.append('file', new Blob(['Note\nz\n']), 'z.csv');
  const requests: Record<string, object | undefined> = {
    'POST /tables/Rates/changes': { changes: [{ action: 'insert', values }] },
    'POST /tables/Rates/records': { values },
    [`PATCH /tables/Rates/records/${uid}`]: { version, values },
    [`DELETE /tables/Rates/records/${uid}?version=${version}`]: undefined,
    'PATCH /tables/Rates/records': { match: { Note: 'x' }, values },
    'DELETE /tables/Rates/records?match={"Note":"x"}': undefined,
    'POST /tables/Rates/imports': file,
    'POST /tables/Rates/runs': {},
    'POST /tables/Rates/rollback': { all: true },
    'POST /tables/Rates/restore': undefined,
    'PUT /model/tables/Rates': plain('Rates', { changedBy: 'all' }),
    'DELETE /model/tables/Rates?allowDataLoss=true': undefined,
    'POST /model/tables/Rates/attributes': { name: 'More' },
    'POST /model/tables/Rates/views': { name: 'More' },
  };
  for (const [route, body] of Object.entries(requests))
    expect((await api(outsider, route, body)).text, route).toContain('Access Permissions do not allow');
  const typed = { seen: version, previewed: 'any', [`value.${(await table('Rates')).attributes[0].id}`]: 'z' };
  for (const path of ['new-record', `records/${uid}`, 'publish', 'retention'])
    expect((await outsider.client.post(`/tables/${id}/${path}`, typed, HTMX)).status, path).toBe(403);
});

test('a named filter cannot be made to read the table whose look-up names it', async () => {
  const filters = [{ name: 'Some', all: [{ attribute: 'Note', is: 'isNotNull' }] }];
  const pipes = [
    { name: 'in', from: 'Salaries' },
    { name: 'code', from: 'Codes', type: 'lookup', filter: 'Some' },
  ];
  const attributes = [{ name: 'Found', type: 'integer', expression: 'countElements(code.Note)' }];
  await apply({ tables: [plain('Codes', { filters }), { name: 'Coded', followsInputs: false, pipes, attributes }] });
  await engine.edit('Codes', (codes) => {
    const term = { attributeId: codes.attributes[0].id, values: [], expression: 'in.Note', ignoreCase: false };
    const filter = { match: 'all', terms: [{ ...term, comparator: 'equals' }] } as const;
    return { ...codes, filters: [{ ...codes.filters[0], filter }] };
  });
  expect(await refusal(engine.run('Coded'))).toContain('The filter that it names has errors');
});

test('a run is followed by a role that may design and not edit, and not by an Editor or a Viewer', async () => {
  const [modeller, editor, viewer] = [await person('Viewer'), await person('Editor'), await person('Viewer')];
  const roleId = await groups.saveRole(context, null, { name: 'Modeller', privileges: ['view', 'design'] });
  const userIds = [(await modeller.context()).actor.id!];
  await groups.saveGroup(context, null, { name: 'Modellers', roleIds: [roleId], userIds });
  const { id } = JSON.parse((await api(modeller, 'POST /tables/Sizes/runs')).text);
  const statuses = async (who: typeof outsider) =>
    [
      await who.client.get(`/console/${id}`),
      await who.client.get(`/console/${id}/log`),
      await api(who, `GET /activities/${id}`),
      await api(who, `GET /activities/${id}/log`),
      await api(who, `POST /activities/${id}/cancel`),
    ].map(({ status }) => status);
  for (const who of [editor, viewer]) expect(await statuses(who)).toEqual([403, 403, 403, 403, 403]);
  expect((await viewer.client.post(`/console/${id}/cancel`)).status).toBe(403);
  expect(await statuses(modeller)).toEqual([200, 200, 200, 200, 200]);
  expect((await api(modeller, 'POST /tables/Desks/records', { values: { Desk: 'D9' } })).status).toBe(403);
});

test('nothing opens a table silently', async () => {
  await apply({
    tables: [plain('Own', { viewedBy: ['Payroll'] }), plain('Filed', { application: 'HR' }), reader('Made', 'Own')],
  });
  await engine.load('Own', csv('Note', [['x']]));
  await engine.run('Made');
  expect(await apply({ tables: [plain('Own'), plain('Filed')], applications: [{ name: 'HR' }] })).toEqual([]);
  expect(await refusal(apply({ tables: [plain('Made')] }))).toContain('Made holds records that Own restricts');
  const copyId = await services.get(CopyService).copy(await insider.context(), (await table('Own')).id);
  expect(may((await outsider.context()).actor, 'view', copyId)).toBe(false);

  await apply({
    applications: [{ name: 'Old', viewedBy: ['Payroll'] }],
    tables: [plain('Lost', { application: 'Old' })],
  });
  await engine.load('Lost', csv('Note', [['x']]));
  const lost = await table('Lost');
  await objects.remove(context, lost.id, 'any');
  await objects.remove(context, lost.applicationId!);
  await publishing.restore(context, (await publishing.deletedTables(context))[0].id);
  expect([await seenBy(outsider, 'Lost'), await seenBy(insider, 'Lost')]).toEqual([false, true]);
  for (const name of ['Lost', 'Own']) await apply({ tables: [plain(name, { viewedBy: 'all' })] });
  for (const name of ['Lost', 'Made']) expect(await seenBy(outsider, name)).toBe(true);
});

test('an unknown group, locking oneself out and deleting a group that is in use are refused', async () => {
  expect(await refusal(asOutsider(plain('Mine', { viewedBy: ['Payrol'] })))).toContain(
    'There is no group "Payrol". Did you mean',
  );
  expect(await refusal(asOutsider(plain('Mine', { viewedBy: ['Payroll'] })))).toContain(
    'You could then not change Mine',
  );
  expect(await refusal(groups.remove(context, 'group', payrollId))).toMatch(
    /cannot be deleted(?=[^]*application HR)(?=[^]*Desks, view For payroll)/,
  );
});

test('an action’s result and a plan’s mail withhold messages from outsiders', async () => {
  const [actions, actionId] = [services.get(ActionsService), (await table('Desks')).actions[0].id];
  for (const who of [outsider, insider]) {
    const { key } = await actions.run(await who.context(), { actionId });
    await work();
    const { message } = await actions.result(await who.context(), { actionId, key });
    expect(message).toContain(who === insider ? MARKER : 'withheld');
  }
  const { id } = await engine.lastActivity('taskPlan');
  const mailed = async () =>
    JSON.stringify(
      await outcomeVariables(context.db, [id], { readers: viewersOf(await models.current(context), plan.id) }),
    );
  expect(await mailed()).not.toContain(MARKER);
  await apply({
    taskPlans: [{ name: plan.name, viewedBy: ['Payroll'], tasks: [{ type: 'analysis', tables: ['Failing'] }] }],
  });
  expect(await mailed()).toContain(MARKER);
});

test('a tab restricts a table, shows what it inherits, and audits the change', async () => {
  const page = await (await launchBrowser()).newPage();
  await page.goto(portal.baseUrl);
  await signInOn(page, insider.email);
  const { id } = await table('Shared');
  await page.goto(`${portal.baseUrl}/tabs/table/${id}`);
  const tabs = tabsOn(page);
  await tabs.settled();
  await tabs.tab.getByText('Access Permissions', { exact: true }).click();
  await tabs.set({ 'All Users Can View Data': false, Payroll: true });
  await tabs.press('Apply');
  await expect.poll(() => seenBy(outsider, 'Shared'), { timeout: 20_000 }).toBe(false);
  await tabs.settled();
  await tabs.tab.getByText('Only Payroll can design or run it').scrollIntoViewIfNeeded();
  await expectAccessible(page);
  const [{ changes }] = await searchAudit(context, { object: 'Shared', kind: 'configuration' }, { entries: 1 });
  expect(changes).toMatchObject([{ label: 'Viewed By', from: 'All users', to: 'Payroll' }]);
});
