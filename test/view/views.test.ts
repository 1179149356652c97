import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TABLES_WITH_VIEWS } from '../model/every-view-field.js';
import { cells, HOSTILE, link, numbered, words } from '../portal/screens.js';
import { csv, refusal } from '../support/engine.js';
import { HTMX } from '../support/portal.js';
import { chartOf, pivotRows, pivotTexts, testViews } from './support.js';

const { engine, editor, signIn, addressOf, open, show, download } = await testViews();
const { apply, load } = engine;
const designer = await signIn('Designer');

const typed = (types: Record<string, string>) => Object.entries(types).map(([name, type]) => ({ name, type }));
const of = (aggregate: string, attribute = 'Net') => ({ attribute, aggregate });
const SALE = typed({ Ref: 'integer', Region: 'string', Product: 'string', Net: 'decimal', Day: 'date' });
const only = (...names: string[]) => SALE.filter(({ name }) => names.includes(name));
const attributeId = async (table: string, name: string) =>
  (await engine.table(table)).attributes.find((each) => each.name === name)!.id;
const inZone = (timeZone: string) =>
  engine.models.change(engine.context, {
    publish: 'later',
    edit: async (model) => ({ model: { ...model, system: { ...model.system, timeZone } } }),
  });

describe('pivots and charts', () => {
  test('every aggregate is exact in each cell and total, and a total is not a sum of cells', async () => {
    const aggregates = ['sum', 'average', 'count', 'distinct', 'minimum', 'maximum', 'percent'];
    await apply({
      name: 'Exact',
      attributes: only('Region', 'Product', 'Net'),
      views: aggregates.map((name) => ({ name, displayType: 'pivot', attributes: ['Region', 'Product', of(name)] })),
    });
    await load('Exact', 'Region,Product,Net\nb,x,0.1\nb,x,0.2\nb,y,0.2\nÉ,x,9007199254740993.5\n,y,\n');
    const big = '9007199254740993.5';
    expect(pivotTexts(await show('Exact', 'sum'))).toEqual([
      ['b', '0.3', '0.2', '0.5'],
      ['É', big, '', big],
      ['null', '', 'null', 'null'],
      ['Total', '9007199254740993.8', '0.2', '9007199254740994.0'],
    ]);
    const first = async (view: string) => pivotTexts(await show('Exact', view))[0].slice(1);
    expect(await first('average')).toEqual(['0.15', '0.20', '0.17']);
    expect(await first('count')).toEqual(['2', '1', '3']);
    expect(await first('distinct')).toEqual(['2', '1', '2']);
    expect(await first('minimum')).toEqual(['0.1', '0.2', '0.1']);
    expect(await first('maximum')).toEqual(['0.2', '0.2', '0.2']);
    expect(pivotTexts(await show('Exact', 'percent')).at(-1)).toEqual(['Total', '100.00', '0.00', '100.00']);
    expect(await download(await addressOf('Exact', 'sum'))).toContainEqual({
      Region: 'b',
      Product: 'x',
      'Sum of Net': '0.3',
    });
  });

  test('an outer value’s rows stay together above their subtotal, which opens its records', async () => {
    const pivot = (name: string, ...attributes: unknown[]) => ({ name, displayType: 'pivot', attributes });
    await apply({
      name: 'Nested',
      attributes: SALE,
      sortOrders: [{ name: 'Largest', sort: ['Net desc'] }],
      views: [
        pivot('Mean', 'Region', 'Product', 'Day', of('average')),
        { ...pivot('Sorted', 'Region', 'Product', 'Day', of('sum')), defaultSortOrder: 'Largest' },
        pivot('Single', 'Ref', 'Region', 'Day', of('sum')),
      ],
    });
    const records = ['a,x,1,2026-01-01', 'a,x,2,2026-01-01', 'a,y,9,2026-01-02', ',x,7,2026-01-01', ',,8,2026-01-02'];
    await load('Nested', `Ref,Region,Product,Net,Day\n${numbered(5, (n) => `${n},${records[n - 1]}`)}`);
    const mean = await show('Nested', 'Mean');
    expect(pivotTexts(mean)).toEqual([
      ['a', 'x', '1.50', '', '1.50'],
      ['a', 'y', '', '9.00', '9.00'],
      ['a', 'Subtotal', '1.50', '9.00', '4.00'],
      ['null', 'x', '7.00', '', '7.00'],
      ['null', 'null', '', '8.00', '8.00'],
      ['null', 'Subtotal', '7.00', '8.00', '7.50'],
      ['Total', '3.33', '8.50', '5.40'],
    ]);
    expect((await download(pivotRows(mean)[5][4].address)).map(({ Net }) => Net)).toEqual(['7', '8']);
    const sums = async (view: string) => pivotTexts(await show('Nested', view)).map((row) => row.at(-1));
    expect(await sums('Sorted')).toEqual(['8', '7', '15', '9', '3', '12', '27']);
    expect(await sums('Single')).toEqual(['1', '2', '9', '7', '8', '27']);
  });

  test('a figure opens exactly the records that it adds up, whatever is null, folded or alike', async () => {
    await apply({
      name: 'Random',
      attributes: only('Ref', 'Region', 'Product', 'Net'),
      filters: [{ name: 'Most', all: [{ attribute: 'Net', is: 'notEquals', value: 7 }] }],
      views: [
        { name: 'Records', attributes: ['Ref', 'Net'] },
        {
          ...{ name: 'Chart', displayType: 'stackedBar', backgroundFilter: 'Most', recordsView: 'Records' },
          attributes: ['Region', 'Product', of('sum')],
        },
      ],
    });
    const awkward = fc.constantFrom('', 'Other', 'null', 'a', 'A', '"a, b"', '"""q"""', '50%', 'x&y=z#');
    const category = (most: number) =>
      fc.oneof(
        awkward,
        fc.nat(most).map((n) => `c${n}`),
      );
    const sales = fc.array(fc.tuple(category(90), category(25), fc.integer({ min: -9, max: 9 })), {
      minLength: 120,
      maxLength: 160,
    });
    const property = fc.asyncProperty(sales, async (records) => {
      await load(
        'Random',
        csv(
          'Ref,Region,Product,Net',
          records.map((record, at) => [at, ...record]),
        ),
      );
      const html = await show('Random', 'Chart');
      const rows = pivotRows(html);
      expect(rows).toHaveLength(33);
      expect(words(html)).toContain('The 30 values of Region with the largest Sum of Net are shown.');
      const refsBehind = async (figures: { text: string; address: string }[]) => {
        const refs: number[] = [];
        for (const { text, address } of figures.filter((figure) => figure.address)) {
          const found = await download(address);
          expect(String(found.reduce((sum, { Net }) => sum + Number(Net), 0))).toBe(text);
          refs.push(...found.map(({ Ref }) => Number(Ref)));
        }
        return refs.sort((a, b) => a - b);
      };
      const all = records.flatMap(([, , net], at) => (net === 7 ? [] : at));
      expect(await refsBehind(rows.slice(0, -1).map((row) => row.at(-1)!))).toEqual(all);
      expect(await refsBehind(rows.at(-1)!.slice(1, -1))).toEqual(all);
      for (const row of rows.slice(-3, -1))
        expect(await refsBehind(row.slice(1, -1))).toEqual(await refsBehind(row.slice(-1)));
    });
    await fc.assert(property, { seed: 8, numRuns: 2, endOnFailure: true });
  });

  test('dates group by period, on the system’s clock, and a period opens its records', async () => {
    const by = (period: string, attribute = 'At') => [{ attribute, by: period }, of('sum')];
    const dated = {
      name: 'Dated',
      attributes: typed({ At: 'datetime', Net: 'decimal' }),
      sortOrders: [{ name: 'Newest', sort: ['At desc'] }],
      views: [
        ...['day', 'week', 'month', 'quarter', 'year'].map((name) => ({
          name,
          displayType: 'line',
          attributes: by(name),
        })),
        { name: 'List', attributes: by('month'), defaultSortOrder: 'Newest', recordsView: 'Records' },
        { name: 'Records', attributes: ['Net'], formattingRules: [{ expression: '_out.Net > 2', style: 'red' }] },
      ],
    };
    await apply(dated);
    await load('Dated', 'At,Net\n2026-03-30T12:00:00Z,1\n2026-03-31T22:30:00Z,2\n2026-04-30T12:00:00Z,4\n,8\n');
    await inZone('Europe/Berlin');
    const figures = async (view: string) =>
      pivotTexts(await show('Dated', view))
        .slice(0, -2)
        .join(' ');
    expect(await figures('day')).toBe('2026-03-30,1 2026-04-01,2 2026-04-30,4');
    expect(await figures('week')).toBe('2026-03-30,3 2026-04-27,4');
    expect(await figures('quarter')).toBe('Q1 2026,1 Q2 2026,6');
    expect(await figures('year')).toBe('2026,7');
    const [, april, none] = pivotRows(await show('Dated', 'month'));
    expect((await download(april[1].address)).map(({ Net }) => Net)).toEqual(['2', '4']);
    expect(await download(none[1].address)).toEqual([{ At: null, Net: '8' }]);
    const list = await addressOf('Dated', 'List');
    expect((await download(list))[0]).toEqual({ 'Month of At': '2026-04-01', 'Sum of Net': '6' });
    const opened = await open(april[1].address.replace(/^[^?]*/, list));
    expect(words(opened)).toContain('Month of At equals Apr 2026');
    expect(opened.match(/rule-red/g)).toHaveLength(1);
    await inZone('UTC');
    const refused = (attributes: object[]) => refusal(apply({ ...dated, views: [{ name: 'Bad', attributes }] }));
    expect(await refused(by('month', 'Net'))).toContain('Only dates can be grouped by month.');
    expect(await refused(by('month').slice(0, 1))).toContain('give another attribute one');
  });

  test('long categories have short addresses, and the least text is the first that people would list', async () => {
    const ends = [of('minimum', 'Product'), of('maximum', 'Product')];
    await apply({
      name: 'Long',
      attributes: typed({ Note: 'bigstring', Product: 'string', Net: 'decimal' }),
      views: [
        { name: 'Pie', displayType: 'pie', attributes: ['Note', of('sum')] },
        { name: 'Ends', attributes: ends },
        { name: 'Pivot', displayType: 'pivot', attributes: ['Net', ...ends] },
      ],
    });
    await load(
      'Long',
      `Note,Product,Net\n${numbered(12, (n) => `${'語'.repeat(2000)}${n},${['a', 'Z', 'é'][n % 3]},${n}`)}`,
    );
    const rows = pivotRows(await show('Long', 'Pie'));
    const behind = async (row: number) => (await download(rows[row][1].address)).map(({ Net }) => Net);
    expect([await behind(0), await behind(10)]).toEqual([['10'], ['1', '2']]);
    expect(words(await open(rows[10][1].address))).toContain('Note is none of 10 long values');
    expect(await download(await addressOf('Long', 'Ends'))).toEqual([
      { 'Minimum Product': 'a', 'Maximum Product': 'Z' },
    ]);
    expect(pivotTexts(await show('Long', 'Pivot')).at(-1)).toEqual(['Total', 'a', 'Z']);
  });

  test('any type of value can head a row and be opened, in any time zone', async () => {
    const values = {
      Truth: 'true',
      Moment: '2026-03-31T23:30:00.25Z',
      Fraction: '0.1',
      Money: '1.50',
      Day: '2026-03-31',
    };
    await apply({
      name: 'Types',
      attributes: typed({ Truth: 'trueFalse', Moment: 'datetime', Fraction: 'float', Money: 'decimal', Day: 'date' }),
      views: Object.keys(values).map((name) => ({ name, displayType: 'line', attributes: [name, of('count', 'UID')] })),
    });
    const rows = [
      Object.values(values),
      Object.values({ ...values, Money: '1.5' }),
      ['false', '2026-03-31T23:30:01Z', '0.3', '2', ''],
    ];
    await load('Types', csv(Object.keys(values).join(), rows));
    await inZone('Asia/Tokyo');
    for (const name of Object.keys(values)) {
      const figures = pivotRows(await show('Types', name)).map((row) => row[1]);
      expect(figures.map(({ text }) => text).sort(), name).toEqual(['1', '2', '3']);
      for (const { text, address } of figures) expect(await download(address), name).toHaveLength(Number(text));
    }
    expect(chartOf(await show('Types', 'Moment'))).toMatchObject({
      axis: 'time',
      categories: [{ label: '2026-04-01 08:30:00.25', position: Date.parse('2026-04-01T08:30:00.25Z') }, {}],
    });
    expect(words(await show('Types', 'Day'))).toContain('Records with no Day have no place on the line');
    await inZone('UTC');
  });

  test('a pie is sorted, folds the smallest, and says what it cannot draw', async () => {
    await apply({
      name: 'Slices',
      attributes: only('Product', 'Net'),
      sortOrders: [{ name: 'Largest', sort: ['Net desc'] }],
      views: [
        {
          name: 'Pie',
          displayType: 'pie',
          attributes: ['Product', { ...of('sum'), format: '£0.00' }],
          defaultSortOrder: 'Largest',
        },
      ],
    });
    await load('Slices', `Product,Net\n${numbered(12, (n) => `p${n},${n}`)}\nrefund,-50\n`);
    const html = await show('Slices', 'Pie');
    const texts = pivotTexts(html);
    expect([texts[0], ...texts.slice(-3)]).toEqual([
      ['p12', '£12.00'],
      ['refund', '-£50.00'],
      ['Other', '£6.00'],
      ['Total', '£28.00'],
    ]);
    expect(chartOf(html).series[0].points[0]).toMatchObject({ value: 12, text: '£12.00' });
    expect(words(html)).toContain('A pie cannot show a figure below zero');
  });

  test('a pivot past its limits is refused whole, and can still be downloaded', async () => {
    const pivot = (name: string, ...groups: string[]) => ({
      name,
      displayType: 'pivot',
      attributes: [...groups, of('sum')],
    });
    await apply({
      name: 'Many',
      attributes: only('Ref', 'Net'),
      views: [pivot('Rows', 'Ref'), pivot('Columns', 'Net', 'Ref')],
    });
    await load('Many', `Ref,Net\n${numbered(2001, (n) => `${n},1`)}\n`);
    const html = await show('Many', 'Rows');
    expect(words(html)).toContain('There are more than 2,000 values of Ref.');
    expect(pivotRows(html)).toEqual([]);
    expect(words(await show('Many', 'Columns'))).toContain('more than 100 values of Ref');
    expect(await download(await addressOf('Many', 'Rows'))).toHaveLength(2001);
  });
});

describe('the model', () => {
  const withView = (view: object, more = {}) =>
    apply({ name: 'Faulty', attributes: SALE, views: [{ name: 'V', ...view }], ...more });

  test.each([
    [{ attributes: ['Nett'] }, 'Faulty has no attribute "Nett". Did you mean "Net"?'],
    [{ attributes: [{ attribute: 'Net', lable: 'N' }] }, '"lable"'],
    [{ attributes: [of('total')] }, 'needs "aggregate" to be one of'],
    [{ attributes: [of('sum', 'Region')] }, 'Region is not a number, so it has no sum.'],
    [{ attributes: [{ attribute: 'Region', format: '0.0' }] }, 'Only numbers and dates can have a format.'],
    [{ attributes: [{ attribute: 'Net', quickFilter: 'lots' }] }, 'Net: Its Quick Filter does not fit'],
    [{ attributes: ['Net', { attribute: 'Ref', label: 'net' }] }, 'Two attributes are labelled net.'],
    [
      { displayType: 'bar', attributes: ['Region'] },
      'A Bar needs an attribute to group by, and one with an aggregate.',
    ],
    [{ displayType: 'pie', attributes: ['Region', 'Product', of('sum')] }, 'A Pie takes one attribute'],
    [{ displayType: 'line', attributes: ['Region', of('maximum', 'Day')] }, 'A chart draws numbers'],
    [{ displayType: 'form', attributes: [of('sum')] }, 'takes no aggregate'],
    [{ backgroundFilter: 'Nothing' }, 'There is no filter "Nothing".'],
    [{ formattingRules: [{ expression: '_out.Nett > 1', style: 'red' }] }, 'Nett'],
  ])('a view with %j is refused', async (view, message) => {
    expect(await refusal(withView(view))).toContain(message);
  });

  test.each([
    [{ all: [{ attribute: 'Net', is: 'equals', value: 'lots' }] }, 'cannot use "lots"'],
    [{ all: [{ attribute: 'Net', is: 'equals', expression: '_form.Net' }] }, 'Choose the Form Table'],
    [{ all: [{ attribute: 'Net', is: 'equals', expression: ['1', '2'] }] }, 'only for "between"'],
    [{ all: [], any: [] }, 'either "all" or "any"'],
  ])('a filter with %j is refused', async (filter, message) => {
    expect(await refusal(withView({}, { filters: [{ name: 'F', ...filter }] }))).toContain(message);
  });

  test('a replaced table keeps no view that the file leaves out, and the plan says so', async () => {
    await withView({});
    const plan = await apply({ name: 'Faulty', attributes: SALE });
    expect(plan.map(({ action, type, object }) => [action, type.declaration.name, object.name])).toEqual([
      ['delete', 'view', 'V'],
    ]);
  });

  test('a pipe follows the filter that it names, and a rename reaches rules and _form', async () => {
    await apply(...TABLES_WITH_VIEWS);
    await load('Depots', `Code,Town,Page\nD1,Leeds,https://example.com/d1\nD2,York,javascript:alert(1)\nD3,York,\n`);
    await load('Loads', 'Depot,Town,Tonnes\nD1,Leeds,50\nD2,York,20\nD2,York,5\n');
    await engine.run('Heavy loads');
    expect(await engine.values('Heavy loads', 'Town')).toEqual(['Leeds', 'York']);
    const lighter = {
      attributeId: await attributeId('Loads', 'Tonnes'),
      comparator: 'lessThan',
      values: ['10'],
      expression: null,
      ignoreCase: false,
    } as const;
    await engine.edit('Loads', (table) => ({
      ...table,
      filters: table.filters.with(0, { ...table.filters[0], filter: { match: 'all', terms: [lighter] } }),
    }));
    await engine.run('Heavy loads');
    expect(await engine.values('Heavy loads', 'Town')).toEqual(['York']);
    expect((await engine.table('Loads')).deleteFilter?.terms).toEqual([lighter]);
    expect(await refusal(engine.edit('Loads', (table) => ({ ...table, filters: [] })))).toContain(
      'Heavy loads, pipe in',
    );

    const { id } = (await engine.table('Loads')).filters[0];
    const tab = (await designer.get(`/tabs/filter/${id}`, HTMX)).text;
    const widened = await designer.post(
      `/tabs/filter/${id}`,
      { _opened: words(/name="_opened" value="([^"]*)"/.exec(tab)![1]), name: 'Heavy' },
      HTMX,
    );
    expect(words(widened.text)).toContain('Not saved yet. It is the Apply Delete Filter of Loads');

    await engine.editAttribute('Loads', 'Tonnes', { name: 'Mass' });
    await engine.editAttribute('Loads', 'Town', { name: 'City' });
    expect(await engine.modelFiles.dump(engine.context)).toMatch(/_form\.City.*_out\.Mass > 40/s);
    await engine.editAttribute('Loads', 'Mass', { name: 'Tonnes' });
    await engine.editAttribute('Loads', 'City', { name: 'Town' });
    await apply(...TABLES_WITH_VIEWS);
  });
});

describe('working in views', () => {
  test("a grid has its view's attributes, filters and rules, and is the table's Default View", async () => {
    const address = `/tables/${(await engine.table('Loads')).id}`;
    expect(words(await open(address))).toMatch(/^List /);
    expect(cells(await open(`${address}?all=true`))).toHaveLength(3);
    const html = await show('Loads', 'List', '?p.Town=Leeds');
    expect(cells(html)).toEqual([['1', 'Leeds', '50.0', 'https://example.com/d1', 'null']]);
    expect(html).toMatch(/<tr class="rule-red".*<td class="rule-bold">Leeds.*href="https:\/\/example.com\/d1"/s);
    expect(cells(await show('Loads', 'List', '?filter=none&q='))).toHaveLength(2);
  });

  test('the live count follows an unsaved filter and its prompts', async () => {
    const _table = String((await engine.table('Loads')).id);
    const count = async (more: Record<string, string>) =>
      JSON.parse(
        (
          await designer.post('/filters/count', {
            _table,
            'filter.match': 'all',
            'filter.0.attribute': 'Tonnes',
            'filter.0.is': 'greaterThan',
            ...more,
          })
        ).text,
      );
    expect(await count({ 'filter.0.value': '5' })).toEqual({ text: 'It matches 2 of 3 records.', prompts: [] });
    expect((await count({ 'filter.0.value': 'lots' })).text).toContain('cannot use "lots"');
    const prompted = { 'filter.0.operand': 'expression', 'filter.0.value': '_prompt.Least' };
    expect(await count(prompted)).toEqual({ text: 'The filter asks for Least.', prompts: ['Least'] });
    expect((await count({ ...prompted, '_prompt.Least': '20' })).text).toBe('It matches 1 of 3 records.');
  });

  test("a Selection View follows the form's saved and typed values", async () => {
    const address = `${await addressOf('Loads', 'Entry')}/selection/${await attributeId('Loads', 'Depot')}`;
    const town = `value.${await attributeId('Loads', 'Town')}`;
    const offered = async (fields: Record<string, string>) =>
      cells((await editor.post(address, fields, HTMX)).text).flat();
    expect(await offered({ uid: '1' })).toEqual(['D1']);
    expect(await offered({ uid: '1', [town]: 'York' })).toEqual(['D2', 'D3']);
    expect(await offered({ [town]: 'York', _search: 'd3' })).toEqual(['D3']);
    expect(await offered({})).toEqual([]);
  });

  test('a Form shows one record at a time, refuses in place, and saves back to where it stood', async () => {
    const second = await open(link(await show('Loads', 'Entry'), 'Next page'));
    expect(second).not.toContain('Tonnes');
    const field = (name: string) => words(new RegExp(`name="${name}" value="([^"]*)"`).exec(second)![1]);
    const address = words(/id="record-form"[^>]*hx-post="([^"]*)"/.exec(second)![1]);
    const depot = `value.${await attributeId('Loads', 'Depot')}`;
    const save = (value: string, back = field('back')) =>
      editor.post(address, { seen: field('seen'), back, [depot]: value }, HTMX);
    const refused = await save('D9');
    expect([refused.status, refused.text.startsWith('<form'), refused.text.includes('Tonnes')]).toEqual([
      422,
      true,
      false,
    ]);
    expect((await save('D9', '//example.com/views/1')).text).not.toContain('example.com/views');
    expect(JSON.parse((await save('D3')).headers.get('HX-Location')!).path).toBe(field('back'));
    expect(await engine.values('Loads', 'Depot')).toEqual(['D1', 'D3', 'D2']);
    expect(await open(field('back'))).toContain('value="D3"');
  });

  test('a Form, and a record that is opened from a view, name neither the table nor types to its users', async () => {
    const address = await addressOf('Loads', 'Entry');
    const form = await open(address);
    const record = await open(link(form, 'History'));
    for (const html of [form, record, await open(link(record, 'New record'))])
      expect(words(html)).not.toMatch(/Loads|String/);
    expect(link(record, 'Show Data')).toBe(address);
    expect(words((await designer.get(address, HTMX)).text)).toContain('String');
  });

  test('cards show links and styles, and text as text', async () => {
    await apply({
      name: 'Notes',
      attributes: typed({ Title: 'string', Page: 'string' }),
      views: [
        {
          ...{ name: 'Cards', displayType: 'cards', attributes: ['Title', { attribute: 'Page', display: 'link' }] },
          formattingRules: [{ expression: '_out.Title == "b"', style: 'green' }],
        },
      ],
    });
    await load('Notes', `Title,Page\n"${HOSTILE.replaceAll('"', '""')}",javascript:alert(1)\nb,https://example.com/\n`);
    const html = await show('Notes', 'Cards');
    expect(words(html)).toContain(`${HOSTILE} Page javascript:alert(1) b Page https://example.com/`);
    expect(html).not.toMatch(/<script|href="javascript/);
    expect(html).toMatch(/class="card rule-green".*href="https:\/\/example.com\/"/s);
  });

  test("a screen's state is saved as a view, with the filter and sort order that it needs", async () => {
    const [net, product] = await Promise.all(['Net', 'Product'].map((name) => attributeId('Slices', name)));
    const where = encodeURIComponent(JSON.stringify([String(net), 'lessThan', '4']));
    const screen = `/tables/${(await engine.table('Slices')).id}?where=${where}&f.${net}=>0&sort=${net}&hide=${product}&widths=${net}:200`;
    const save = (name: string, address = screen) => designer.post('/save-view', { screen: address, name }, HTMX);
    expect((await save('Largest')).status).toBe(200);
    const saved = await download(await addressOf('Slices', 'Largest'));
    expect(saved.map(({ Net }) => Net)).toEqual(['1', '2', '3']);
    expect(saved).toEqual(await download(screen));
    expect((await engine.table('Slices')).sortOrders.map(({ name }) => name)).toEqual(['Largest', 'Largest 2']);
    expect(
      await engine.modelFiles.apply(engine.context, await engine.modelFiles.dump(engine.context), 'dump.yaml'),
    ).toEqual([]);
    expect(words((await save('largest')).text)).toContain('Slices already has a view named "largest".');
    expect((await save('Unfit', screen.replace('>0', 'lots'))).status).toBe(422);
  });

  test('those who cannot design get views, and tables only where an application has no view', async () => {
    await apply({ name: 'Plain', application: 'Young', attributes: SALE });
    for (const address of ['/', '/repository', '/palette?q=e', '/palette?q=plain']) {
      const seen = words(await open(address));
      expect(seen, address).not.toMatch(/Heavy loads|Pick|Calculate|Functions|Heaviest/);
      expect(seen, address).toMatch(address.includes('=e') ? /Entry/ : /Plain/);
    }
    expect(words(await open('/repository?q=entry'))).toBe('Entry');
    expect(words((await designer.get('/repository?q=pick')).text)).toBe('Tables 1 Depots Pick');
    expect(words((await designer.get('/palette?q=by+town')).text)).toContain('By town Loads View');
  });
});
