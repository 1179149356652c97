import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { ActionsService } from '../../src/action/actions.service.js';
import { ChangesService } from '../../src/changes/changes.service.js';
import { UsersService } from '../../src/access/users.service.js';
import { readScreen } from '../../src/engine/reading/read-screen.js';
import { readRows } from '../../src/engine/reading/page.js';
import { tableScreen } from '../../src/engine/reading/screen.js';
import { SETTINGS } from '../../src/platform/settings.js';
import { testInstallation } from '../support/cli.js';
import { csv, refusal, testEngine } from '../support/engine.js';
import { ASSIGN, ITEMS, modelWith, WRITE_OFF } from './model.js';

const millrace = await testInstallation();
const engine = await testEngine(millrace);
const { context, services, pool } = engine;
const [actions, changes, users] = [
  services.get(ActionsService),
  services.get(ChangesService),
  services.get(UsersService),
];
await users.add(context, {
  email: 'e@example.com',
  firstName: 'Ed',
  familyName: 'Itor',
  password: 'correct horse battery',
  role: 'Editor',
});
const editor = {
  ...context,
  actor: (await users.actor((await pool.query('select id from millrace.user_account')).rows[0].id))!,
};
let models = 0;

const apply = (text: string) => engine.modelFiles.apply(context, text, 'model.json');
const file = (fileName: string) => async (store, key) => ({
  file: await store.put(key, Readable.from(['x'])),
  fileName,
});

function storedFiles() {
  const folder = join(services.get(SETTINGS).dataDir, 'files', 'tables');
  return existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile()).length
    : 0;
}

async function setUp(action: Parameters<typeof modelWith>[0][number], more = {}, records = ITEMS) {
  const suffix = ` ${++models}`;
  await apply(modelWith([action], suffix, more));
  const [items, journal] = [`Items${suffix}`, `Journal${suffix}`];
  await engine.load(items, records);
  const table = await engine.table(items);
  const viewId = (name: string) => table.views.find((view) => view.name === name)!.id;
  const actionId = table.actions[0]!.id;

  /** As the grid would tick them. */
  async function seen(...refs: string[]) {
    const reading = await readScreen(context, await engine.models.current(context), tableScreen(table));
    const { rows } = await readRows(reading);
    return rows.filter(({ values }) => refs.includes(values[0]!)).map(({ version, stamp }) => ({ version, stamp }));
  }

  const run = async (refs: string[] | 'all', request: object = {}) =>
    actions.run(editor, { actionId, ...(refs === 'all' ? { all: true } : { seen: await seen(...refs) }), ...request });
  const edit = (ref: string) =>
    changes.change(context, table.id, { action: 'update', where: [['Ref', ref]], set: [['Amount', '7']] });
  return { suffix, items, journal, actionId, viewId, seen, run, edit };
}

test('answers are typed, take their defaults, and are refused each in its own words', async () => {
  const { items, run, actionId, seen } = await setUp(ASSIGN);
  const form = await actions.form(editor, { actionId, seen: await seen('A', 'B') });
  expect([form.count, [...form.defaults.values()]]).toEqual([2, ['Ed Itor', '1.50']]);
  expect(await refusal(run(['A'], { inputs: { owner: ' ', Due: '31 Feb', Level: '3' } }))).toMatch(
    /^Owner is needed\.\nDue: "31 Feb" .*\nLevel: "3" is not one of "1.5", "2"\.$/,
  );
  expect(await refusal(run(['A'], { inputs: { Onwer: 'x' } }))).toContain('Did you mean "Owner"?');
  expect(await refusal(run([]))).toBe('Select the records that Assign is to act on.');
  expect(await refusal(run(['A'], { files: [file('a')] }))).toBe('Assign takes no files.');
  expect((await run(['A', 'C'], { inputs: { Due: '2026-03-31', Urgent: 'yes' } })).message).toMatch(
    /^Assign: A,C to Ed Itor at 1.50?\.$/,
  );
  expect(await engine.read(items, ['Owner', 'Due'])).toEqual([
    ['Ed Itor!', '2026-03-31'],
    [null, null],
    ['Ed Itor!', '2026-03-31'],
    [null, null],
  ]);
  const viewer = { ...editor, actor: { ...editor.actor, privileges: ['view'] as const } };
  expect(await refusal(actions.run(viewer, { actionId, all: true }))).toContain('Your role does not allow');
});

test('several tables and the files are one manual change, named in the audit and rolled back as one', async () => {
  const { items, journal, suffix, run } = await setUp(WRITE_OFF);
  const result = await run(['A', 'B'], { files: [file('x.txt'), file('y.txt')] });
  expect(result).toMatchObject({
    status: 'complete',
    message: 'Wrote off 30.75 (was 30.75): 2, 2, 1, x.txt; y.txt',
    notes: [{ level: 'warning', message: 'Careful' }],
  });
  expect(await engine.values(items, 'Owner')).toEqual(['was 10.50, is 0', 'was 20.25, is 0', null, null]);
  expect(await engine.read(journal, ['Ref', 'Amount', 'Papers'])).toEqual([
    ['Ax.txt,y.txt', '-10.50', result.files[0]!.folderId],
    ['Bx.txt,y.txt', '-20.25', result.files[0]!.folderId],
  ]);
  const { rows } = await pool.query(
    "select summary from millrace.audit_entry where kind = 'change' order by id desc limit 4",
  );
  expect(rows.map(({ summary }) => summary).sort()).toEqual([
    'Inserted 2 records: Action "Write off"',
    'Inserted 2 records: Action "Write off"',
    `Ran the action "Write off" on 2 records of ${items}`,
    'Updated 2 records: Action "Write off"',
  ]);
  await engine.rollback(journal);
  expect(await engine.values(items, 'Amount')).toEqual(['10.50', '20.25', '300', '0']);
  expect([await engine.values(journal, 'Ref'), await engine.values(`Evidence${suffix}`, 'UID')]).toEqual([[], []]);
});

test('an action that is stopped, or fails in its last step, writes nothing and keeps no file', async () => {
  const { items, journal, suffix, run } = await setUp({ ...WRITE_OFF, filesMandatory: true });
  const [before, files] = [storedFiles(), [file('x.txt')]];
  expect(await refusal(run(['A']))).toBe('Write off needs a file.');
  expect(await refusal(run(['C'], { files, key: 'k' }))).toBe('That is 200 too much.');
  expect(await refusal(run(['A', 'D'], { files }))).toContain('fails its Validation Expression');
  expect([
    storedFiles(),
    await engine.statuses(items),
    await engine.statuses(journal),
    await engine.statuses(`Evidence${suffix}`),
  ]).toEqual([before, ['complete'], [], []]);
  expect((await run(['A'], { files, key: 'k' })).status).toBe('complete');
});

test('a failing expression names its step, record and attribute', async () => {
  const { run } = await setUp({
    name: 'Invert',
    steps: [{ do: 'update', set: { Owner: '"x"', Amount: '1 / in.Amount' } }],
  });
  expect(await refusal(run('all'))).toBe(
    'Step 1, for the record with Ref "D": Amount cannot be computed: division by zero.',
  );
});

test('a request that is sent twice, even at once, runs once', async () => {
  const { journal, actionId, seen } = await setUp(WRITE_OFF);
  const request = { actionId, seen: await seen('A'), key: 'once', files: [file('x.txt')] };
  const before = storedFiles();
  const results = [
    ...(await Promise.all([1, 2].map(() => actions.run(editor, request)))),
    await actions.run(editor, request),
  ];
  expect(results).toEqual([results[0], results[0], results[0]]);
  expect([await engine.values(journal, 'Amount'), storedFiles()]).toEqual([['-10.50'], before + 1]);
  expect(await refusal(actions.result(context, request))).toContain('You have not run');
});

test.each([true, false])(
  'records that have changed since they were shown are refused (audited: %s)',
  async (auditManualChanges) => {
    const { items, actionId, seen, edit } = await setUp(ASSIGN, { auditManualChanges });
    const shown = await seen('A', 'B');
    const { stamp } = await actions.form(editor, { actionId, all: true });
    await edit('B');
    for (const all of [false, true])
      expect(await refusal(actions.run(editor, { actionId, all, seen: shown }))).toMatch(
        /^1 of the 2 records has been changed/,
      );
    expect(await refusal(actions.run(editor, { actionId, all: true, stamp }))).toContain('have changed meanwhile');
    expect(await engine.values(items, 'Owner')).toEqual([null, null, null, null]);
    await actions.run(editor, { actionId, all: true, seen: await seen('B') });
    expect(await engine.values(items, 'Owner')).toEqual(['Ed Itor', null, 'Ed Itor', 'Ed Itor']);
  },
);

test('a view must offer the action, and its Background Filter binds the choice', async () => {
  const { items, run, viewId } = await setUp(ASSIGN);
  expect(await refusal(run(['A'], { viewId: viewId('Bare') }))).toBe('That view does not offer Assign.');
  expect(await refusal(run(['A', 'C'], { viewId: viewId('Northern') }))).toContain('left this view');
  await run('all', { viewId: viewId('Northern'), choices: { filterId: 'none' } });
  expect(await engine.values(items, 'Owner')).toEqual(['Ed Itor', 'Ed Itor', null, 'Ed Itor']);
});

test('an action on the filtered records ignores ticks, but on a form takes its record', async () => {
  const steps = [{ do: 'update', set: { Owner: 'in.Owner + countElements(_grid)' } }];
  const { items, run, viewId } = await setUp({ name: 'Count', actsOn: 'filtered', steps });
  expect((await run(['A'], { choices: { search: 'North' } })).message).toBe(`Updated 3 records in ${items}.`);
  await run(['B'], { viewId: viewId('One') });
  expect(await engine.values(items, 'Owner')).toEqual(['3', '31', null, '3']);
});

test('_form is the one chosen record', async () => {
  const { items, run } = await setUp({
    name: 'Spread',
    inputForm: [{ name: 'Sum', type: 'decimal', default: '_form.Amount' }],
    steps: [
      {
        do: 'updateMatching',
        filter: { all: [{ attribute: 'Region', is: 'equals', expression: '_form.Region' }] },
        set: { Amount: '_prompt.Sum' },
      },
    ],
  });
  expect(await refusal(run(['A', 'B']))).toBe('Spread works on one record at a time, and 2 records are chosen.');
  await run(['B']);
  expect(await engine.values(items, 'Amount')).toEqual(['20.25', '20.25', '300', '20.25']);
});

test('steps see the tables as they were, and their changes to one record are combined', async () => {
  const positive = { all: [{ attribute: 'Amount', is: 'greaterThan', value: '15' }] };
  const { items, journal, run } = await setUp({
    name: 'Tidy',
    steps: [
      { do: 'update', set: { Amount: '1', Owner: '"first"' } },
      { do: 'update', filter: positive, set: { Owner: '"" + in.Amount' } },
      { do: 'delete', savedFilter: 'North', filter: positive },
      { do: 'insert', set: { Ref: '"E"', Owner: '_out.Ref + _fieldName' } },
      {
        do: 'deleteMatching',
        table: 'Journal',
        filter: { all: [{ attribute: 'Ref', is: 'in', expression: '_grid.Ref' }] },
      },
    ],
  });
  await engine.load(
    journal,
    csv('Ref,Amount,Papers', [
      ['A', 1, ''],
      ['D', 2, ''],
      ['A', 3, ''],
    ]),
  );
  await run(['A', 'B', 'C']);
  expect(await engine.read(items, ['Ref', 'Amount', 'Owner'])).toEqual([
    ['A', '1', 'first'],
    ['C', '1', '300'],
    ['D', '0', null],
    ['E', null, 'EOwner'],
  ]);
  expect([await engine.values(journal, 'Ref'), (await engine.statuses(items)).length]).toEqual([['D'], 2]);
});

test("an Editor's action runs a table and a task plan, and its message waits for them", async () => {
  await apply(JSON.stringify({ millrace: 1, taskPlans: [{ name: 'Tidy up', tasks: [{ type: 'system' }] }] }));
  const { suffix, run, actionId } = await setUp({
    name: 'Refresh',
    steps: [{ do: 'delete' }],
    runTable: 'Totals',
    runTaskPlan: 'Tidy up',
    resultMessage: '${_grid.Amount} gone; ${_deleted}; ${_taskPlan}; ${_errors}; ${_warnings}; ${_warning[1].message}',
  });
  const { key, status, activities } = await run(['C']);
  expect([status, activities.map(({ kind }) => kind)]).toEqual(['running', ['run', 'taskPlan']]);
  expect(await refusal(run(['A']))).toContain('already queued or running');
  for (const { id } of activities) await engine.jobs.activity(id, new AbortController().signal);
  expect(await actions.result(editor, { actionId, key })).toMatchObject({
    status: 'complete',
    message: expect.stringMatching(/^300 gone; 1; Tidy up; 0; 3; .*Saw A$/),
  });
  expect(await engine.values(`Totals${suffix}`, 'Share')).toEqual(['10.50', '20.25', '0']);
});

test.each<[object, string]>([
  [{ validationExpression: 'sum(_grid.Amount) < 5' }, 'Only a call of error() stops the action.'],
  [{ steps: [{ do: 'update' }] }, 'Step 1: It sets no attribute.'],
  [{ steps: [{ do: 'deleteMatching', table: 'Journal' }] }, 'It needs a filter'],
  [{ steps: [{ do: 'update', set: { Due: '"x"' } }] }, 'Step 1, Due: This gives text'],
  [{ steps: [{ do: 'update', set: { UID: '1' } }] }, 'UID is filled in by Millrace.'],
  [{ steps: [{ do: 'insert', table: 'Totals' }] }, 'only with Audit Manual Changes on'],
  [{ steps: [{ do: 'delete', table: 'Journal' }] }, 'can name a table only'],
  [{ actsOn: 'nothing', steps: [{ do: 'delete' }] }, 'No records are chosen'],
  [
    {
      contextParameters: [
        { name: 'A', expression: '_context.B' },
        { name: 'B', expression: '1' },
      ],
    },
    '_context can be used only',
  ],
  [{ inputForm: [{ name: 'A' }, { name: 'a' }] }, 'Two are named "a".'],
  [{ inputForm: [{ name: 'A', type: 'integer', choices: ['x'] }] }, 'The choice "x"'],
  [{ resultMessage: '${_files}' }, '_files can be used only in an action that takes files.'],
  [{ runTable: 'Journal' }, 'nothing to run'],
])('a model file with %j is refused', async (fields, message) => {
  expect(await refusal(apply(modelWith([{ name: 'Bad', ...fields }], ' bad')))).toContain(message);
});

test('a rename reaches every expression and the Result Message', async () => {
  const { items } = await setUp({
    ...WRITE_OFF,
    inputForm: [{ name: 'Sum', type: 'decimal', default: '_form.Amount' }],
  });
  await engine.editAttribute(items, 'Amount', { name: 'Net' });
  const text = JSON.stringify((await engine.table(items)).actions);
  expect(text.match(/\w+\.(Net|Amount)/g)!.sort()).toEqual([
    '_form.Net',
    '_grid.Net',
    '_grid.Net',
    '_out.Net',
    'in.Net',
    'in.Net',
  ]);
});

test('renaming a field or a Context Parameter rewrites its uses, and moving one does not', async () => {
  const { items } = await setUp({ ...WRITE_OFF, ...ASSIGN, validationExpression: 'if(_context.Over > 0, error("x"))' });
  await engine.edit(items, (table) => ({
    ...table,
    actions: table.actions.map(
      ({ inputForm: [owner, due, level, urgent], contextParameters: [total, over], ...rest }) => ({
        ...rest,
        inputForm: [{ ...owner, name: 'Given to' }, level, due, urgent],
        contextParameters: [{ ...total, name: 'Sum' }, over],
      }),
    ),
  }));
  expect((await engine.table(items)).actions[0]).toMatchObject({
    contextParameters: [{ name: 'Sum' }, { expression: '_context.Sum - 100' }],
    steps: [
      { set: [{ expression: '_prompt."Given to" + if(_prompt.Urgent, "!", "")' }, { expression: '_prompt.Due' }] },
    ],
    resultMessage: '${_action}: ${listToString(_grid.Ref)} to ${_prompt."Given to"} at ${_prompt.Level}.',
  });
});

test('what a filter deletes is counted first, each record once, and checked again', async () => {
  const filter = { all: [{ attribute: 'Region', is: 'equals', expression: '_context.Region' }] };
  const { items, run, actionId, seen } = await setUp({
    name: 'Clear',
    contextParameters: [{ name: 'Region', expression: '_form.Region' }],
    steps: [{ do: 'delete' }, { do: 'deleteMatching', filter }],
  });
  expect((await actions.form(editor, { actionId, seen: await seen('A') })).deletions).toEqual([3]);
  await expect(run(['A'], { deletions: [2] })).rejects.toMatchObject({ deletions: [3] });
  expect(await engine.values(items, 'Ref')).toHaveLength(4);
  await run(['A'], { deletions: [3] });
  expect(await engine.values(items, 'Ref')).toEqual(['C']);
});

test('moments and days are those of the system’s time zone', async () => {
  await engine.models.change(context, {
    publish: 'now',
    edit: async (model) => ({ model: { ...model, system: { ...model.system, timeZone: 'Asia/Tokyo' } } }),
  });
  const { items, run } = await setUp(
    {
      name: 'Stamp',
      inputForm: [{ name: 'When', type: 'datetime' }],
      steps: [{ do: 'update', set: { At: '_prompt.When', Due: '_prompt.When', Owner: '"" + in.At' } }],
    },
    { auditManualChanges: false },
  );
  for (const When of ['2026-04-01 02:00:00.123456', '2026-04-01 02:00:00.123456'])
    await run(['A'], { inputs: { When } });
  expect((await engine.read(items, ['At', 'Due', 'Owner']))[0]).toEqual([
    '2026-03-31 17:00:00.123456+00',
    '2026-04-01',
    '20260401.020000',
  ]);
});

test('the command line runs one, and what it starts', async () => {
  const { items, suffix } = await setUp({ ...ASSIGN, runTable: 'Totals' });
  expect(await millrace.refused('action', items, 'assign')).toContain('--where or --all');
  const asked = ['--view', 'Northern', '--where', 'Amount=20.25', '--input', 'Owner=a=b', '--input', 'Level=2'];
  expect(await millrace.ok('action', items, 'assign', ...asked)).toBe('Assign: B to a=b at 2.\n');
  expect([await engine.values(items, 'Owner'), (await engine.values(`Totals${suffix}`, 'Share')).length]).toEqual([
    [null, 'a=b', null, null],
    4,
  ]);
});
