import { expect, test } from 'vitest';
import { refusal } from '../support/engine.js';
import { testNewTable } from './support.js';

const { apply, load, run, ask, create, lines, table } = await testNewTable();

const ODD = 'Q1 "new" \\ old';
await load(
  ODD,
  'Code,1st day,"Net ""£""",Source,Status\na,2026-01-31,1.5,x,p\na,2026-02-15,,y,q\nb,2026-03-15,4.25,z,r\n',
);
await load(
  'Rates',
  'Code,From,Valid To,Rate,Status\na,2026-01-01,2026-01-31,2,old\na,2026-03-01,,3,new\nb,2026-01-01,,5,new\n',
);
await load('Numbered', 'Code,Rate\n7,1\n');
const HEADING = 'Code,1st day,Net "£",Source,Status';
let made = 0;

async function computed(scenario, answers) {
  const { name } = await create(scenario, `Made ${++made}`, answers);
  await run(name);
  return lines(name);
}

const problems = async (scenario, answers) =>
  Object.fromEntries(
    (await ask(scenario, answers)).asked.flatMap(({ key, mistake, missing }) =>
      (mistake ?? missing) ? [[key, mistake ?? missing]] : [],
    ),
  );

test('a summary with no key is one grand total', async () => {
  expect(await computed('summarise', { source: ODD, by: [], figures: ['sum', 'average', 'min'] })).toEqual([
    'Records,Total Net "£",Average Net "£",Smallest Net "£"',
    '3,5.75,2.8750,1.5',
  ]);
});

test('stacking widens types, and tells clashing names apart', async () => {
  expect(
    await computed('stack', { first: ODD, second: 'Numbered', same: ['Code', 'Code', 'Net "£"', 'Rate'] }),
  ).toEqual([
    `${HEADING},Source 2`,
    `a,2026-01-31,1.5,x,p,${ODD}`,
    `a,2026-02-15,,y,q,${ODD}`,
    `b,2026-03-15,4.25,z,r,${ODD}`,
    '7,,1,,,Numbered',
  ]);
});

test('a comparison can keep only the differences, with or without amounts, or be of a table with itself', async () => {
  const answers = { first: ODD, second: 'Rates', keep: 'differences' };
  expect((await computed('compare', { ...answers, amounts: ['Net "£"', 'Rate'] })).slice(1)).toEqual([
    'a,1.5,5,-3.5,Different',
    'b,4.25,5,-0.75,Different',
  ]);
  expect(await computed('compare', { ...answers, amounts: [] })).toEqual(['Code,Status']);
  expect(await computed('compare', { first: ODD, second: ODD, keys: ['Status', 'Status'] })).toEqual([
    `Status,${ODD} Net "£",${ODD} Net "£" 2,Difference,Status 2`,
    'p,1.5,1.5,0.0,Matched',
    'q,,,0,Matched',
    'r,4.25,4.25,0.00,Matched',
  ]);
});

test.each([
  ['text', 'A'],
  ['whole numbers', '7'],
])('a comparison by %s can have comments, though both sides have blank keys', async (kind, key) => {
  const [first, second] = [`Left ${kind}`, `Right ${kind}`];
  await load(first, `Ref,Sum\n${key},1.5\n,2.5\n,1.0\n`);
  await load(second, `Ref,Sum\n${key},1.5\n,9.5\n`);
  expect((await computed('compare', { first, second, keys: ['Ref', 'Ref'], comments: 'kept' })).slice(1)).toEqual([
    `${key},1.5,1.5,0.0,Matched,`,
    `(blank in ${first}),3.5,,3.5,Only in ${first},`,
    `(blank in ${second}),,9.5,-9.5,Only in ${second},`,
  ]);
});

test('a description with several matches stops the run, unless the first is wanted', async () => {
  const answers = { source: ODD, details: 'Rates', bring: 'Status' };
  expect(await refusal(computed('describe', answers))).toContain('2 values for the key "a"');
  expect((await computed('describe', { ...answers, several: 'first' })).slice(0, 2)).toEqual([
    `${HEADING},Rates Status`,
    'a,2026-01-31,1.5,x,p,old',
  ]);
});

test('a check can keep those on the list or mark them all, and a fetch can leave out what is not there', async () => {
  await load('Only b', 'Code\nb\nb\nc\n');
  const answers = { source: ODD, list: 'Only b' };
  expect(await computed('check', { ...answers, keep: 'found' })).toEqual([HEADING, 'b,2026-03-15,4.25,z,r']);
  const marked = await computed('check', { ...answers, keep: 'all' });
  expect(marked.map((line) => line.split(',').at(-1))).toEqual(['In Only b', 'false', 'false', 'true']);
  expect(await computed('fetch', { wanted: 'Only b', huge: ODD, absent: 'drop' })).toEqual([
    HEADING,
    'b,2026-03-15,4.25,z,r',
  ]);
});

test('a price holds up to its last day, and a gap can stop the run', async () => {
  const answers = { source: ODD, prices: 'Rates', quantity: 'Net "£"' };
  expect(await computed('price-by-date', answers)).toEqual([
    `${HEADING},Rate,Value`,
    'a,2026-01-31,1.5,x,p,2,3.0',
    'a,2026-02-15,,y,q,,',
    'b,2026-03-15,4.25,z,r,5,21.25',
  ]);
  expect(await refusal(computed('price-by-date', { ...answers, onNoMatch: 'fail' }))).toContain('found no record');
});

test('a running total passes over a blank, and can run through the whole table', async () => {
  const totals = await computed('running-totals', { source: ODD, by: [], order: '' });
  expect(totals.map((line) => line.split(',').at(-1))).toEqual(['Running Net "£"', '1.5', '1.5', '5.75']);
});

test('names of the greatest length are cut, and stay apart', async () => {
  const long = 'n'.repeat(127);
  await load('Long', `${long}a,${long}b\n1.5,2.5\n`);
  const [heading, record] = await computed('summarise', { source: 'Long' });
  expect([new Set(heading.split(',')).size, record]).toEqual([3, '1,1.5,2.5']);
});

test('a table to type into adds up and is audited, and its generated attributes are not passed on', async () => {
  const typed = await create('by-hand', 'Owners', { columns: [' Code ', 'string', '', 'date', 'Share', 'decimal'] });
  expect(typed).toMatchObject({ defaultDataRange: 'all', auditManualChanges: true });
  expect(typed.attributes.map(({ name }) => name)).toContain('UpdateAction');
  const { attributes } = await create('running-totals', 'Shares', { source: 'Owners' });
  expect(attributes.map(({ name }) => name)).toEqual(['Code', 'Share', 'Running Share']);
});

test.each([
  ['compare', {}, { first: 'Choose a table.', second: 'Choose a table.' }],
  ['check', { source: ODD, list: 'Numbered' }, { keys: 'Choose an attribute from each table.' }],
  ['check', { source: ODD, list: 'Rates', keys: ['Code', ''] }, { keys: 'Choose what Code goes with, or clear it.' }],
  ['check', { source: ODD, list: 'Rates', keys: ['Code', 'Gone'] }, { keys: /no longer has "Gone"/ }],
  ['check', { source: ODD, list: 'Rates', keys: ['Code', 'Code', 'Status', 'Code'] }, { keys: /Code is chosen twice/ }],
  [
    'fetch',
    { wanted: 'Numbered', huge: 'Rates', keys: ['Code', 'Code'] },
    { keys: /type Integer, but .* type String/ },
  ],
  ['price-by-date', { source: 'Numbered', prices: 'Rates' }, { day: /Numbered has no date/ }],
  ['by-hand', { columns: ['A', 'string', 'a', 'date'] }, { columns: 'Two columns are named "a".' }],
])('%s with %j says what is wrong', async (scenario, answers, wanted) => {
  const found = await problems(scenario, answers);
  expect(Object.keys(found)).toEqual(Object.keys(wanted));
  for (const [key, message] of Object.entries(wanted)) expect(found[key]).toMatch(message);
  await refusal(create(scenario, 'Refused', answers));
});

test('a table of the same name is never replaced', async () => {
  await apply({ name: 'Mine', attributes: [{ name: 'Kept safe' }] });
  await refusal(create('summarise', ' MINE ', { source: 'Rates' }));
  expect((await table('Mine')).attributes[0].name).toBe('Kept safe');
});
