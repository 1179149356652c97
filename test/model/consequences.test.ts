import { describe, expect, test } from 'vitest';
import { refusal, testEngine } from '../support/engine.js';

const { context, modelFiles, table, apply, edit, editAttribute, load } = await testEngine();

const AUDIT = ['UpdateAction', 'UpdatedByName', 'UpdatedByID', 'UpdatedTime'];
const applyText = (text: string) => modelFiles.apply(context, text, 'model.yaml');
const names = async (name: string) => (await table(name)).attributes.map((attribute) => attribute.name);
const without = (name: string, list: 'attributes' | 'pipes', child: string) =>
  edit(name, (old) => ({ ...old, [list]: old[list].filter((each) => each.name !== child) }));

await load('Source', 'K,V\na,1\n');
const computed = (name: string, more = {}) => ({
  name,
  pipes: [{ name: 'in', from: 'Source' }],
  attributes: [{ name: 'K', expression: 'in.K', primaryKey: true }],
  ...more,
});

describe('Audit Manual Changes', () => {
  test('is on for a table with no inputs or with a Kept attribute, if it is Transactional', async () => {
    const attributes = [...computed('').attributes, { name: 'Note', kept: true }];
    await apply(computed('Plain'), computed('Noted', { attributes }), {
      name: 'Off',
      auditManualChanges: false,
      attributes: [{ name: 'A' }],
    });
    await apply({
      name: 'Daily',
      period: 'daily',
      startDate: '2026-01-01',
      auditManualChanges: false,
      inputMultiplier: '[1]',
      attributes: [{ name: 'A' }],
    });
    for (const [name, isOn] of Object.entries({ Source: true, Noted: true, Plain: false, Off: false, Daily: false })) {
      expect(await table(name), name).toMatchObject({ auditManualChanges: isOn, trackSupersededData: isOn });
      expect((await names(name)).includes('UpdatedTime'), name).toBe(isOn);
    }
  });

  test('adds attributes that a file need not list, and that stay deleted', async () => {
    const typed = { name: 'Typed', attributes: [{ name: 'A' }] };
    await apply(typed);
    expect([await apply(typed), await names('Typed')]).toEqual([[], ['A', ...AUDIT]]);
    expect(await modelFiles.dump(context)).not.toContain('UpdateAction');
    await without('Typed', 'attributes', 'UpdatedByID');
    expect([await apply(typed), await applyText(await modelFiles.dump(context))]).toEqual([[], []]);
    expect(await names('Typed')).not.toContain('UpdatedByID');
  });

  test('takes its attributes away again only where nothing holds or uses them', async () => {
    await apply({ name: 'Idle', attributes: [{ name: 'K' }] }, { name: 'Used', attributes: [{ name: 'K' }] });
    await apply({
      name: 'Reader',
      pipes: [{ from: 'Used' }],
      attributes: [{ name: 'By', expression: 'in.UpdatedByName' }],
    });
    await apply(computed('Idle'), computed('Used'));
    expect([await names('Idle'), await names('Used')]).toEqual([['K'], ['K', ...AUDIT]]);
  });
});

test.each([
  ['retention: { retainAll: false }', /line 4: T: Give a Keep setting/],
  ['retention:\n      keepDays: soon', /line 5: T: Keep for N Days must be a whole number/],
  ['retention: { keepDay: 3 }', /"keepDay" is not a known key.*keepDays/],
  ['keepDays: 3', /"keepDays" belongs under "retention"/],
  ['supersedeOnPipe: old', /line 4: T: There is no pipe "old"/],
  ['primaryKeyGenerator: sequence', /Sequence is needed/],
  ['period: daily\n    startDate: 2026-02-30', /line 5: T: Start Date must be a date/],
  ['type: merge\n    keyTolerances: [-1]', /not negative/],
  ['pipes: [{ from: Source, fromOffset: 0, toOffset: -1 }]', /later than To Offset/],
  [
    'pipes: [{ from: Source, attributes: [K, { attribute: V, label: k }] }]',
    /line 4: T, pipe in: .*two attributes named "k"/,
  ],
])('%j is refused', async (lines, message) => {
  expect(await refusal(applyText(`millrace: 1\ntables:\n  - name: T\n    ${lines}`))).toMatch(message);
});

test('what a field names cannot be deleted', async () => {
  await load('Base', 'K,Passed,Summed\na,,\n');
  const pipes = [
    { name: 'in', from: 'Base', attributes: ['K', 'Passed'] },
    { name: 'most', from: 'Base', type: 'lookup', aggregates: [{ name: 'N', attribute: 'Summed', function: 'count' }] },
    { name: 'old', from: 'Naming', type: 'lookup', index: { K: 'in.K' } },
  ];
  const retention = { keepDays: 1, deleteFilter: { all: [{ attribute: 'Spare', is: 'isNull' }] } };
  const attributes = [{ name: 'K', expression: 'in.K' }, { name: 'Spare' }];
  await apply({ name: 'Naming', supersedeOnPipe: 'old', retention, pipes, attributes });
  expect(await refusal(without('Base', 'attributes', 'Passed'))).toContain('Naming, pipe in');
  expect(await refusal(without('Base', 'attributes', 'Summed'))).toContain('Naming, pipe most');
  expect(await refusal(without('Naming', 'attributes', 'Spare'))).toContain('Apply Delete Filter');
  expect(await refusal(without('Naming', 'pipes', 'old'))).toContain('Supersede Items on Pipe');
});

test('a rename reaches every sort of expression', async () => {
  await apply({
    name: 'Ruled',
    attributes: [
      { name: 'N', type: 'integer', validationExpression: '_out.N > 0' },
      { name: 'M', type: 'integer', default: '_out.N' },
    ],
  });
  await apply({
    name: 'Wide',
    supersedeOnPipe: 'old',
    outputMultiplier: '1..in.N',
    retireWhen: 'in.N > 9',
    pipes: [
      { name: 'in', from: 'Ruled' },
      { name: 'old', from: 'Wide', type: 'lookup', index: { X: 'in.M' }, extractionFilter: 'old.X < in.N' },
    ],
    attributes: [{ name: 'X', type: 'integer', expression: 'in.M' }],
  });
  await editAttribute('Ruled', 'N', { name: 'Count' });
  expect((await table('Ruled')).attributes.slice(0, 2)).toMatchObject([
    { validationExpression: '_out.Count > 0' },
    { defaultExpression: '_out.Count' },
  ]);
  expect(await table('Wide')).toMatchObject({
    outputMultiplier: '1..in.Count',
    retireWhen: 'in.Count > 9',
    pipes: [{}, { extractionFilter: 'old.X < in.Count' }],
  });
});

test('a setting that a change of Table Type hides has no effect any more', async () => {
  await apply({
    name: 'Retyped',
    type: 'merge',
    pipes: [{ from: 'Source', group: ['K'], mandatory: true }],
    attributes: [{ name: 'A' }],
  });
  await edit('Retyped', (old) => ({ ...old, type: 'calculate' }));
  expect((await table('Retyped')).pipes[0].mandatory).toBe(false);
});

test("a rename is refused where it would take a label's name", async () => {
  await load('Labelled', 'A,B\n1,2\n');
  const pipes = [{ from: 'Labelled', attributes: ['A', { attribute: 'B', label: 'Total' }] }];
  await apply({ name: 'Totalled', pipes, attributes: [{ name: 'X' }] });
  expect(await refusal(editAttribute('Labelled', 'A', { name: 'total' }))).toContain('Totalled, pipe in');
});

test('a rename reaches _cache and _current, and leaves a label alone', async () => {
  await load('Steps', 'N,M\n1,2\n');
  await apply({
    name: 'Running',
    type: 'calculateBySet',
    pipes: [{ from: 'Steps', attributes: ['N', { attribute: 'M', label: 'More' }] }],
    attributes: [{ name: 'Sum', type: 'integer', cached: true, expression: '_cache.Sum + _current.N + _current.More' }],
  });
  await editAttribute('Steps', 'N', { name: 'Step' });
  await editAttribute('Steps', 'M', { name: 'Extra' });
  await editAttribute('Running', 'Sum', { name: 'Total' });
  expect((await table('Running')).attributes[0].expression).toBe('_cache.Total + _current.Step + _current.More');
});
