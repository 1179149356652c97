import { rmSync, symlinkSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { RoleName } from '../../src/access/roles.js';
import { GroupsService } from '../../src/access/groups.service.js';
import { TokensService } from '../../src/access/tokens.service.js';
import { UsersService } from '../../src/access/users.service.js';
import { ChangesService } from '../../src/changes/changes.service.js';
import { LedgerService } from '../../src/collector/ledger/ledger.service.js';
import { UploadingService } from '../../src/files/uploading.service.js';
import { ManagedFilesService, type Receive } from '../../src/managed-files/managed-files.service.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { ActionsService } from '../../src/action/actions.service.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { TaskPlansService } from '../../src/task-plan/task-plans.service.js';
import { csv, refusal, testEngine } from '../support/engine.js';
import { testPortal } from '../support/portal.js';

/** It is in records and files alone, never in a definition. */
export const MARKER = 'zebra7';

const PAYROLL = { viewedBy: ['Payroll'] };
const passing = (...names: string[]) => names.map((name) => ({ name, expression: `in.${name}` }));

const MODEL = {
  millrace: 1,
  applications: [{ name: 'HR', ...PAYROLL }],
  fileTables: [{ name: 'Contracts', application: 'HR' }, { name: 'Sent' }],
  fileCollectors: [
    { name: 'Bank', ...PAYROLL, sourceType: 'managedFile', tag: 'bank', attributes: [{ name: 'Note' }] },
    { name: 'Closed bank', ...PAYROLL, sourceType: 'managedFile', tag: 'closed' },
  ],
  tables: [
    {
      name: 'Salaries',
      ...PAYROLL,
      defaultDataRange: 'all',
      attributes: [
        { name: 'Code', primaryKey: true },
        { name: 'Note', displayName: true },
        { name: 'Desk' },
        { name: 'Old' },
      ],
      relationships: [{ name: 'Sits at', foreignKey: 'Desk', refersTo: 'Desks', key: 'Desk' }],
      actions: [{ name: 'Mark', actsOn: 'nothing', inputForm: [{ name: 'Why' }] }],
      views: [
        { name: 'List', actions: ['Mark'] },
        { name: 'Chart', displayType: 'bar', attributes: ['Note', { attribute: 'Code', aggregate: 'count' }] },
      ],
    },
    {
      name: 'Desks',
      attributes: [
        { name: 'Desk', primaryKey: true },
        { name: 'Owner' },
        { name: 'Contract', type: 'file', fileTable: 'Contracts' },
      ],
      relationships: [{ name: 'Holder', foreignKey: 'Owner', refersTo: 'Salaries', key: 'Code' }],
      actions: [{ name: 'Check', actsOn: 'nothing', runTable: 'Failing', resultMessage: 'Said: ${_error.message}' }],
      views: [
        { name: 'With holder', attributes: ['Desk', { attribute: 'Note', relationship: 'Holder' }] },
        {
          name: 'Entry',
          displayType: 'form',
          actions: ['Check'],
          attributes: ['Desk', { attribute: 'Owner', selectionView: { table: 'Salaries', view: 'List' } }],
        },
        { name: 'For payroll', ...PAYROLL },
      ],
    },
    {
      name: 'Derived',
      pipes: [
        { name: 'in', from: 'Salaries' },
        { name: 'desk', from: 'Desks', type: 'lookup', index: { Desk: 'in.Note' } },
      ],
      attributes: [...passing('Note'), { name: 'Owner', expression: 'desk.Owner' }],
    },
    {
      name: 'Shared',
      followsInputs: false,
      pipes: [{ name: 'in', from: 'Salaries' }],
      attributes: [{ name: 'Size', type: 'integer', expression: 'do(warning(in.Note), 1)' }],
    },
    {
      name: 'Failing',
      followsInputs: false,
      pipes: [{ name: 'in', from: 'Salaries' }],
      attributes: [{ name: 'Pay', type: 'integer', expression: 'toInteger(in.Note)' }],
    },
    { name: 'Collected', pipes: [{ name: 'in', from: 'Bank' }], attributes: passing('Note') },
    { name: 'Gone', ...PAYROLL, attributes: [{ name: 'Note' }] },
  ],
  fileExporters: [
    {
      name: 'Payslips',
      destination: 'fileTable',
      fileTable: 'Sent',
      fileName: 'slips.csv',
      pipes: [{ name: 'in', from: 'Derived' }],
    },
  ],
  taskPlans: [{ name: 'Pay day', tasks: [{ type: 'analysis', tables: ['Failing'] }] }],
  analysisModels: [{ name: 'Flow', tables: ['Salaries', 'Derived', 'Shared'] }],
};

/** An installation in which the group Payroll alone may see the marker, which has been through all that can keep a value. */
export async function restrictedInstallation() {
  const portal = await testPortal();
  const engine = await testEngine(portal);
  const { services, context, modelFiles, models, table } = engine;
  // The two share their files, as processes of one installation do.
  const { dataDir } = portal.app.get(SETTINGS);
  rmSync(dataDir, { recursive: true });
  symlinkSync(services.get(SETTINGS).dataDir, dataDir);
  const [users, groups] = [services.get(UsersService), services.get(GroupsService)];
  const payrollId = await groups.saveGroup(context, null, { name: 'Payroll', roleIds: [], userIds: [] });
  const apply = (model: object, who = context) =>
    modelFiles.apply(who, JSON.stringify({ millrace: 1, ...model }), 'model.json', { allowDataLoss: true });
  await apply(MODEL).catch(async (error) => Promise.reject(new Error(await refusal(Promise.reject(error)))));

  const fileName = `${MARKER}.csv`;
  const content = () => Readable.from([Buffer.from(`Note\n${MARKER}\n`)]);
  const receive: Receive = async (store, key) => ({ fileName, file: await store.put(key, content()) });
  await services.get(UploadingService).upload(context, (await table('Contracts')).id, [receive]);
  const managed = services.get(ManagedFilesService);
  const arrive = (tag: string) => managed.add(context, { tag, name: fileName, content: content(), source: 'upload' });
  await arrive('closed');
  await managed.remove(context, (await arrive('bank')).id);
  // The second is a duplicate, which can be replaced.
  for (const tag of ['bank', 'bank']) await arrive(tag);
  await engine.load('Salaries', csv('Code,Note,Desk,Old', [['A', MARKER, 'D1', MARKER]]), { fileName, append: true });
  await refusal(
    engine.load(
      'Salaries',
      csv('Code,Note,Desk,Old', [
        [MARKER, 1, 1, 1],
        [MARKER, 1, 1, 1],
      ]),
      { append: true },
    ),
  );
  await engine.load('Desks', csv('Desk,Owner,Contract', [['D1', 'A', 1]]));
  await engine.load('Gone', csv('Note', [[MARKER]]), { fileName });
  const salaries = await table('Salaries');
  const values = new Map([[salaries.attributes[1].id, `${MARKER} again`]]);
  await services
    .get(ChangesService)
    .saveTable(context, { tableId: salaries.id, changes: [{ action: 'update', version: 1, values }] }, MARKER);
  await services.get(ActionsService).run(context, { actionId: salaries.actions[0].id, inputs: { Why: MARKER } });
  const objects = services.get(ObjectsService);
  await objects.remove(context, salaries.attributes[3].id, 'any');
  await objects.remove(context, (await table('Gone')).id, 'any');
  await objects.remove(context, (await table('Closed bank')).id, 'any');
  for (const name of ['Payslips', 'Shared', 'Collected']) await engine.run(name);
  const { rows: entries } = await engine.pool.query('select max(id) as id from millrace.collected_file');
  await services.get(LedgerService).replace(context, (await table('Bank')).id, entries[0].id, receive);
  await refusal(engine.run('Failing'));
  const plan = [...(await models.current(context)).taskPlans.values()].find(({ name }) => name === 'Pay day')!;
  await refusal(services.get(TaskPlansService).run(context, plan.id));

  /** A user of that role, in Payroll or not. */
  async function person(role: RoleName, isInsider = false) {
    const email = await portal.addUser(role);
    const user = await users.withEmail(context, email);
    if (isInsider) await users.save(context, user.id, { ...user, groupIds: [...user.groupIds, payrollId] });
    return {
      role,
      client: await portal.visitor().signIn(email),
      email,
      token: await services.get(TokensService).create(context, user.id, 'test', null),
      /** As the next request would have it. */
      context: async () => ({ db: context.db, actor: (await users.actor(user.id))! }),
    };
  }

  /** Does what is queued, as a worker would. */
  async function work() {
    const { rows } = await engine.pool.query(`select id from millrace.activity where status = 'queued' order by id`);
    for (const { id } of rows) await engine.jobs.activity(id, new AbortController().signal);
  }

  return { portal, engine, apply, person, payrollId, plan, work };
}
