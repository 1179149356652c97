import { describe, expect, test } from 'vitest';
import { ModelService } from '../../src/model/model.service.js';
import { chosenSql, readChosen } from '../../src/records/chosen.js';
import { ScreensService } from '../../src/records/screens.service.js';
import { cells, HOSTILE, link, numbered, testScreens, words } from '../portal/screens.js';
import { expectAccessible } from '../support/browser.js';

const screens = await testScreens();
const { app, context, load, apply, rows } = screens;
const [viewer, editor] = [await screens.signIn('Viewer'), await screens.signIn('Editor')];
const models = app.get(ModelService);

const typed = (types: Record<string, string>) => Object.entries(types).map(([name, type]) => ({ name, type }));
const only = (name: string, attribute: string, is: string, more: object) => ({
  name,
  all: [{ attribute, is, ...more }],
});

await apply(
  {
    name: 'Teams',
    attributes: [
      { name: 'Code', type: 'integer', primaryKey: true },
      { name: 'Title', type: 'string', displayName: true },
      { name: 'City', type: 'string' },
    ],
  },
  {
    name: 'Debts',
    attributes: [
      ...typed({ Name: 'string', Team: 'integer' }),
      { name: 'Owed', type: 'decimal', decimalPlaces: 2 },
      ...typed({ Due: 'datetime', Secret: 'string' }),
    ],
    relationships: [{ name: 'Of', foreignKey: 'Team', refersTo: 'Teams', key: 'Code' }],
    filters: [
      only('Open', 'Secret', 'notEquals', { value: 'sealed' }),
      only('Over', 'Owed', 'greaterThan', { expression: '_prompt.Least' }),
      only('Mine', 'Name', 'equals', { expression: '_user.lastName' }),
      only('Share', 'Owed', 'lessThan', { expression: '100 / toNumber(_prompt.Parts)' }),
      only('Unoffered', 'Secret', 'equals', { value: 'x' }),
    ],
    sortOrders: [{ name: 'Worst', sort: ['Owed desc'] }],
    views: [
      {
        ...{ name: 'Chase', backgroundFilter: 'Open', filters: ['Over', 'Mine', 'Share'] },
        attributes: [
          'Name',
          'Team',
          { attribute: 'Owed', label: 'Debt', format: '#,##0' },
          'Due',
          { relationship: 'Of', attribute: 'City' },
        ],
        formattingRules: [
          { expression: '_out.Owed > 1000', style: 'red' },
          { expression: '_out.Secret == "x"', style: 'bold', attribute: 'Name' },
        ],
      },
      {
        ...{ name: 'By team', backgroundFilter: 'Open', defaultSortOrder: 'Worst' },
        attributes: ['Team', { attribute: 'Owed', aggregate: 'sum' }, { attribute: 'Owed', aggregate: 'average' }],
        formattingRules: [
          { expression: '1 / (_out.Owed - 7) > 0', style: 'green' },
          { expression: '_out.Owed > 100', style: 'amber' },
        ],
      },
    ],
  },
);
await load('Teams', 'Code,Title,City\n1,Zebras,York\n2,ants,Bath');
const DEBTS = [
  'Name,Team,Owed,Due,Secret',
  'Émile,1,1200.40,2026-03-31 23:30:00,x',
  'Viewer,2,30.00,2026-04-01 10:00:00,y',
  'Zoe,2,50.50,,y',
  'Ärla 100%,,7.00,2026-01-15 09:00:00,y',
  'Hidden,1,9999.00,2026-01-01 00:00:00,sealed',
];
const tableId = await load('Debts', DEBTS.join('\n'));
const debts = (await models.current(context)).tables.get(tableId);
const id = Object.fromEntries(
  [...debts.attributes, ...debts.filters, ...debts.views, ...debts.sortOrders].map((each) => [each.name, each.id]),
);
const [chase, byTeam] = [`/views/${id.Chase}`, `/views/${id['By team']}`];
const city = /data-key="(\d+-\d+)"/.exec((await viewer.get(chase)).text)![1]!;

const at = (path: string, query: Record<string, string | number> = {}) =>
  `${path}?${new URLSearchParams(query as never)}`;
const open = async (path: string, query?: Record<string, string | number>) =>
  (await viewer.get(query ? at(path, query) : path)).text;
const names = async (query: Record<string, string | number>) =>
  cells(await open(chase, query))
    .map((row) => row[1])
    .join(' ');

async function withSystem(settings: object, work: () => Promise<void>) {
  const set = (values: object) =>
    models.change(context, {
      publish: 'later',
      edit: async (model) => ({ model: { ...model, system: { ...model.system, ...values } } }),
    });
  await set(settings);
  await work().finally(() => set({ locale: 'en', timeZone: 'UTC', tableDownloadLimit: 1_000_000 }));
}

test('a view shows labels, formats, Display Names, related attributes and its rules', async () => {
  const html = await open(chase);
  expect(cells(html)).toEqual([
    ['1', 'Émile', 'Zebras', '1,200', '2026-03-31 23:30:00', 'York'],
    ['2', 'Viewer', 'ants', '30', '2026-04-01 10:00:00', 'Bath'],
    ['3', 'Zoe', 'ants', '51', 'null', 'Bath'],
    ['4', 'Ärla 100%', 'null', '7', '2026-01-15 09:00:00', 'null'],
  ]);
  expect(html.match(/class="rule-\w+"/g)).toEqual(['class="rule-red"', 'class="rule-bold"']);
  expect(html).toContain('<td class="rule-bold">Émile');
});

test.each([
  ['Name', 'éM', 'Émile'],
  ['Name', '%', 'Ärla 100%'],
  ['Name', '!e', 'Ärla 100%'],
  ['Name', '=zoe', ''],
  ['Team', 'ANT', 'Viewer Zoe'],
  ['Team', 'null', 'Ärla 100%'],
  ['Owed', '>= 50.5', 'Émile Zoe'],
  ['Owed', '7..30', 'Viewer Ärla 100%'],
  ['Owed', '1,000..', 'Émile'],
  ['Due', '2026-03-31', 'Émile'],
  ['Due', '!2026-03-31', 'Viewer Zoe Ärla 100%'],
  ['City', 'york', 'Émile'],
])('the quick filter of %s, "%s", gives: %s', async (name, text, found) => {
  expect(await names({ [`f.${id[name] ?? city}`]: text })).toBe(found);
});

test.each([
  ['bath zo', 'Zoe'],
  ['zebra', 'Émile'],
  ['"la 100"', 'Ärla 100%'],
  ['50.5', 'Zoe'],
  ['2026-04', 'Viewer'],
  ['sealed', ''],
  ['x', ''],
])('a search for %s gives: %s', async (q, found) => expect(await names({ q })).toBe(found));

test('several columns sort, a foreign key by its Display Name, and a sort order can be chosen', async () => {
  expect(await names({ sort: `${id.Team},-${id.Owed}` })).toBe('Zoe Viewer Émile Ärla 100%');
  expect(await names({ sort: `-${city}` })).toBe('Émile Viewer Zoe Ärla 100%');
  expect(await names({ sortOrder: id.Worst })).toBe('Émile Zoe Viewer Ärla 100%');
});

test('a filter asks for its prompts, and one about the user is not remembered for another', async () => {
  expect(words(await open(chase, { filter: id.Over }))).toContain('The filter needs an answer');
  expect(await names({ filter: id.Over, 'p.least': '40' })).toBe('Émile Zoe');
  expect(await names({ filter: id.Share, 'p.Parts': '10' })).toBe('Ärla 100%');
  expect(await names({ filter: id.Mine })).toBe('Viewer');
  expect(cells((await editor.get(at(chase, { filter: id.Mine }))).text)).toEqual([]);
});

test.each([
  [{ [`f.${id.Owed}`]: '>lots' }, 'Debt: "lots" is not a number.', true],
  [{ [`f.${id.Due}`]: '03/04/2026' }, 'is not a date such as', true],
  [{ filter: id.Over, 'p.Least': HOSTILE }, 'is not a number', true],
  [{ filter: id.Share, 'p.Parts': '0' }, 'Share: division by zero', false],
  [{ where: `["${id.Owed}","contains","1"]` }, 'needs text', false],
])('%j is marked, and gives no records and no download', async (query, message, inBox) => {
  const html = await open(chase, query);
  expect([cells(html), words(html), html.includes('aria-invalid="true"')]).toEqual([
    [],
    expect.stringContaining(message),
    inBox,
  ]);
  expect(html).not.toContain('<script>alert');
  for (const end of ['download', 'count', 'totals'])
    expect((await viewer.get(at(`${chase}/${end}`, query))).status).toBe(422);
});

test('no address lifts the Background Filter', async () => {
  const [{ id: recordset }] = await rows('select id from millrace.recordset where table_id = $1', tableId);
  for (const query of [
    { filter: 'none' },
    { range: 'all', history: 'true' },
    { recordset },
    { records: 'true', all: 'true' },
  ]) {
    for (const end of ['', '/download', '/profile']) {
      const text = await open(chase + end, { ...query, column: id.Name });
      expect([text.includes('Zoe'), text.includes('Hidden')]).toEqual([true, false]);
    }
    expect(await open(`${chase}/count`, query)).toBe('4');
    expect(words(await open(`${chase}/totals`, query))).toBe('Total 1,288');
  }
  expect(words(await open(chase, { sort: `-${id.Owed}`, after: 5, row: 1, of: 5 }))).toContain(
    'this is the first page',
  );
});

test.each([
  ['', { sort: id.Secret }],
  ['', { [`f.${id.Secret}`]: 'x' }],
  ['', { where: `["${id.Secret}","equals","x"]` }],
  ['', { filter: id.Unoffered }],
  ['/profile', { column: id.Secret }],
  ['/download', { sort: id.Secret }],
])('an attribute that the view leaves out cannot be reached by %s %j', async (end, query) => {
  expect((await viewer.get(at(chase + end, query))).status).toBe(404);
});

test('groups are sorted, filtered, totalled and opened, and a rule that fails leaves the others', async () => {
  const html = await open(byTeam);
  expect(cells(html)).toEqual([
    ['1', 'Zebras', '1200.40', '1200.40'],
    ['2', 'ants', '80.50', '40.25'],
    ['3', 'null', '7.00', '7.00'],
  ]);
  expect(words(html)).toContain('Formatting rule 1 is not applied: division by zero.');
  expect(html.match(/rule-\w+/g)).toEqual(['rule-amber']);
  expect(words(await open(`${byTeam}/totals`))).toBe('Total 1287.90 321.98');
  const small = { [`f.${id.Owed}-sum`]: '<100' };
  expect(words(await open(`${byTeam}/totals`, small))).toBe('Total 87.50 29.17');
  expect(await open(`${byTeam}/download`, small)).toContain('Team,Sum of Owed,Average Owed\r\n2,80.50,40.25');
  const opened = async (row: string) =>
    cells(await open(link(/<tbody>.*/s.exec(await open(byTeam, small))![0], row))).map((each) => each[2]);
  expect([await opened('1'), await opened('2')]).toEqual([['50.50', '30.00'], ['7.00']]);
});

describe('among many records', async () => {
  const line = (n: number) =>
    `${n},${n % 10 ? `w${n % 3}` : ''},${new Date(Date.UTC(2026, 0, 1 + (n % 90))).toISOString().slice(0, 10)}`;
  const manyId = await load('Many', `N,Word,Day\n${numbered(21_000, line)}`);
  const [n, word, ...others] = (await models.current(context)).tables.get(manyId).attributes.map((each) => each.id);
  const [day] = others;
  const many = `/tables/${manyId}`;

  test('the rows do not wait for their count', async () => {
    const query = { [`f.${word}`]: 'w1' };
    expect(words(await open(many, query))).toContain('1–100 of …');
    expect(await open(`${many}/count`, query)).toBe('6,300');
    expect(words(await open(many, { ...query, page: 'last' }))).toContain('6,201–6,300 of 6,300');
  });

  test('a profile has nulls, distinct values, the range and bars that open their records', async () => {
    expect(words(await open(`${many}/profile`, { column: word }))).toContain(
      'Records 21,000 Nulls 2,100 Distinct values 3 Least w0 Greatest w2 Values w0 6,300',
    );
    const numbers = await open(`${many}/profile`, { column: n });
    expect(words(numbers)).toContain('Least 1 Greatest 21000 Histogram 0 to under 2000 1,999 2000 to under 4000 2,000');
    const days = await open(`${many}/profile`, { column: day });
    const [, count] = /2026-01-05 to under 2026-01-12 (\S+)/.exec(words(days))!;
    expect(await open(link(days, '2026-01-05').replace('?', '/count?'))).toBe(count);
  });

  test('a download is of what is on the screen, and is refused past the limit', () =>
    withSystem({ tableDownloadLimit: 3 }, async () => {
      const query = { [`f.${n}`]: '<4', hide: `${others},0` };
      expect(await open(`${many}/download`, query)).toBe('N,Word\r\n1,w1\r\n2,w2\r\n3,w0\r\n');
      expect(JSON.parse(await open(`${many}/download`, { ...query, sort: `-${n}`, format: 'json' }))[0]).toEqual({
        N: '3',
        Word: 'w0',
      });
      expect(words(await open(`${many}/download`, { [`f.${n}`]: '<5' }))).toContain(
        'would have 4 records, and the Table Download Limit is 3',
      );
    }));

  test('in a browser: filtering, sorting by two columns, resizing, hiding, totals, selecting and the picker', async () => {
    const { page, centre } = await screens.browse('Designer', many);
    const errors: unknown[] = [];
    page.on('pageerror', (error) => errors.push(error));
    const status = centre.getByRole('status');
    await centre.getByLabel('Filter by Word').fill('w2');
    await page.keyboard.press('Enter');
    await status.getByText('6,300').waitFor();
    expect(await page.evaluate('document.activeElement.id')).toBe(`quick-${word}`);
    await centre.getByRole('link', { name: /^Day/ }).click();
    await centre.locator('[aria-sort]').waitFor();
    await centre.getByRole('link', { name: /^N Integer/ }).click({ modifiers: ['Shift'] });
    await page.waitForURL(new RegExp(`sort=${day},${n}`));
    const edge = (await centre.locator(`#heading-${word} .resizer`).boundingBox())!;
    await page.mouse.move(edge.x + 3, edge.y + 9);
    await page.mouse.down();
    await page.mouse.move(edge.x + 153, edge.y + 9);
    await page.mouse.up();
    await page.waitForURL(/widths=/);
    await centre.getByRole('button', { name: 'Columns' }).click();
    await centre.getByRole('checkbox', { name: 'UID' }).uncheck();
    await page.waitForURL(/hide=0/);
    await page.keyboard.press('Escape');
    await centre.getByRole('link', { name: 'Totals' }).click();
    await centre.locator('tfoot').getByText('66150000').waitFor();
    await page.reload();
    expect((await centre.locator(`#heading-${word}`).boundingBox())!.width).toBeGreaterThan(200);

    const posted = () => page.evaluate('[...new FormData(document.forms["grid-selection"]).keys()].join()');
    await centre.getByLabel('Select row 1', { exact: true }).check();
    await centre.getByLabel('Select row 3', { exact: true }).click({ modifiers: ['Shift'] });
    await centre.getByRole('link', { name: 'Next page' }).click();
    await status.getByText('101–200').waitFor();
    expect([await posted(), await centre.locator('.tick:checked').count()]).toEqual([
      'screen,selected,selected,selected',
      0,
    ]);
    await centre.getByRole('button', { name: 'Select all that match' }).click();
    await centre.getByLabel('Select row 102').uncheck();
    expect(await posted()).toBe('screen,all,except');
    await centre.getByRole('button', { name: 'Profile of N' }).click();
    await page.getByRole('heading', { name: 'Histogram' }).waitFor();
    await page.getByRole('link', { name: /^0 to under/ }).click();
    await status.getByText('of 600').waitFor();
    expect(await posted()).toBe('screen');
    await centre.getByRole('button', { name: /^Recordset/ }).click();
    await centre.getByRole('link', { name: /Import of file/ }).waitFor();
    await centre.getByRole('link', { name: /Import of file/ }).click();
    await page.waitForURL(/recordset=/);
    await centre.getByRole('link', { name: 'Clear' }).click();
    await status.getByText('21,000').waitFor();
    expect([await centre.getByLabel('Filter by Word').inputValue(), errors]).toEqual(['', []]);
  });
});

test('ticked records, or all but some, are those of the screen', async () => {
  const chosen = async (fields: object) => {
    const posted = readChosen({ screen: at(chase, { q: 'e' }), ...fields });
    const records = chosenSql(await app.get(ScreensService).openAddress(context, posted.address), posted);
    return (await rows(`select a${id.Name} as name from (${records.text}) chosen order by _place`)).map(
      ({ name }) => name,
    );
  };
  expect(await chosen({ selected: ['2', '4', '5'] })).toEqual(['Viewer']);
  expect(await chosen({ all: 'true', except: '2' })).toEqual(['Émile', 'Zoe']);
  expect(await chosen({})).toEqual([]);
});

test('the Locale and the Time Zone say how values are shown, typed and sorted', () =>
  withSystem({ locale: 'de', timeZone: 'Europe/Berlin' }, async () => {
    const [row] = cells(await open(chase, { [`f.${id.Owed}`]: '1.200,4', [`f.${id.Due}`]: '1.4.2026' }));
    expect(row!.slice(3, 5)).toEqual(['1.200', '01.04.2026 01:30:00']);
    expect(words(await open(chase, { [`f.${id.Owed}`]: '1.200' }))).toContain('could be 1200 or 1,200');
    expect(await open(`${chase}/download`)).toContain('Émile,1,1200.40,2026-04-01 01:30:00,York');
    expect(words(await open(`${chase}/profile`, { column: id.Due }))).toContain('Greatest 01.04.2026 12:00:00');
    expect(await names({ sort: id.Name })).toBe('Ärla 100% Émile Viewer Zoe');
    await withSystem({ locale: 'sv' }, async () =>
      expect(await names({ sort: id.Name })).toBe('Émile Viewer Zoe Ärla 100%'),
    );
  }));

test('in a browser: a prompt, editing a formatted cell in the Locale, and a download', () =>
  withSystem({ locale: 'de' }, async () => {
    const { page, centre } = await screens.browse('Editor', chase);
    await centre.getByLabel('Filter', { exact: true }).selectOption('Over');
    await centre.getByLabel('Least').fill('50,4');
    await page.keyboard.press('Enter');
    await centre.getByRole('gridcell', { name: '51', exact: true }).dblclick();
    const box = centre.locator('.cell-editor');
    expect(await box.inputValue()).toBe('50,50');
    await box.fill('2.500');
    await page.keyboard.press('Control+s');
    await centre.getByText('could be 2500 or 2,500').waitFor();
    await page.keyboard.type('2.500,25');
    await page.keyboard.press('Control+s');
    await expect.poll(() => centre.locator('tr.rule-red').count(), { timeout: 20_000 }).toBe(2);
    await centre.getByLabel('Select row 1').check();
    await expectAccessible(page);
    await centre.getByRole('button', { name: 'Download' }).click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      centre.getByRole('link', { name: 'Download CSV' }).click(),
    ]);
    expect(download.suggestedFilename()).toBe('Chase.csv');
    expect(await (await download.createReadStream()).toArray().then(String)).toContain('Zoe,2,2500.25');
    await centre.getByRole('button', { name: 'Delete records' }).click();
    await centre.getByText('1 to delete').waitFor();
  }));
