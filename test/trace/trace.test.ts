import { describe, expect, test } from 'vitest';
import { ActionsService } from '../../src/action/actions.service.js';
import { prune } from '../../src/engine/retention/prune.js';
import { purge } from '../../src/engine/retention/purge.js';
import { addressOf } from '../../src/engine/trace/step.js';
import { transfer } from '../../src/engine/transfer/transfer.js';
import { attributes } from '../collectors/support.js';
import { csv, refusal } from '../support/engine.js';
import { recomputesFromInputs } from './recomputing.js';
import { inputsOf, leaves, testTraces } from './support.js';

const engine = await testTraces();
const { context, pool, models, model, apply, load, run, table, idOf, rollback, recordsets } = engine;
const { trace, traces, text, change, drop } = engine;

const SALES = 'Id,Account,Code,Qty\n1,A,x,5\n2,B,y,7\n3,A,y,2\n4,A,z,9\n5,B,x,1\n6,,x,4\n';
const RATES = 'Id,Code,From,Rate\n11,x,0,10\n12,y,0,20\n13,y,5,30\n14,44,0,1\n15,4420,0,2\n';
await load('Sales', SALES, { fileName: 'sales.csv' });
await load('Rates', RATES, { fileName: 'rates.csv' });
await load('Paid', 'Id,Account,Amount\n21,A,3\n22,A,4\n23,C,1\n24,,8\n', { fileName: 'paid.csv' });

const pull = (more = {}, from = 'Sales') => ({ name: 'in', from, ...more });
const rate = (more = {}, from = 'Rates') => ({
  name: 'rate',
  from,
  type: 'lookup',
  index: { Code: 'in.Code' },
  onNoMatch: 'allow',
  ...more,
});
const byAccount = (more = {}, from = 'Sales') => pull({ group: ['Account'], ...more }, from);
const paid = (more = {}) => ({ name: 'pay', from: 'Paid', group: ['Account'], ...more });
const ID = 'Id integer = in.Id';
const ACCOUNT = 'Account = _key[1]';
const TOTAL = 'Total integer = sum(in.Qty)';
const notesOf = (node) => (node.notes ?? []).join(' ');
let made = 0;

/** Makes and runs a table. An attribute is a line, or a line with more fields. */
async function built(definition: object, ...lines: (string | [string, object])[]) {
  const name = `T${++made}`;
  const own = lines.map((line) =>
    typeof line === 'string' ? attributes(line)[0] : { ...attributes(line[0])[0], ...line[1] },
  );
  await apply({ name, ...JSON.parse(JSON.stringify(definition).replaceAll('ITSELF', name)), attributes: own });
  await run(name);
  return name;
}

async function source(fields = {}, content = SALES) {
  const name = `S${++made}`;
  await apply({ name, attributes: attributes('Id integer', 'Account', 'Code', 'Qty integer'), ...fields });
  await load(name, content, { fileName: 'sales.csv' });
  return name;
}

const totalsOf = (from: string, more = {}) =>
  built({ type: 'aggregate', pipes: [byAccount(more, from)] }, ACCOUNT, TOTAL);

describe('the inputs of', () => {
  const cases: [string, object, (string | [string, object])[], object, string[]][] = [
    [
      'stacked pipes',
      { pipes: [pull({ sort: ['Qty desc'] }), paid({ group: [] })] },
      ['Id integer = _this.Id'],
      { Id: '23' },
      ['pay 23'],
    ],
    [
      'a Merge, in its sort order',
      { type: 'merge', pipes: [byAccount({ sort: ['Qty'] }), paid()] },
      [ACCOUNT],
      { Account: 'A' },
      ['in 3', 'in 1', 'in 4', 'pay 21', 'pay 22'],
    ],
    [
      'a null key',
      { type: 'merge', pipes: [byAccount(), paid()] },
      ['Paid integer = sum(pay.Amount)'],
      { Paid: '8' },
      ['pay 24'],
    ],
    [
      'a Directed pipe',
      { type: 'merge', pipes: [paid(), byAccount({ strategy: 'directed', maxPerGroup: 1 })] },
      [ACCOUNT],
      { Account: 'A' },
      ['pay 21', 'pay 22', 'in 1'],
    ],
    [
      'a Multiplier pipe',
      { type: 'merge', pipes: [byAccount({ multiplier: true }), paid()] },
      [ID],
      { Id: '3' },
      ['in 3', 'pay 21', 'pay 22'],
    ],
    [
      'a tolerance',
      { type: 'aggregate', keyTolerances: [1], pipes: [pull({ group: ['Qty'] })] },
      ['Low integer = _key[1]'],
      { Low: '4' },
      ['in 1', 'in 6'],
    ],
    [
      'aggregate attributes',
      { pipes: [byAccount({ aggregates: [{ name: 'Share', attribute: 'Qty', function: 'percent' }] })] },
      ['Account = in.Account', 'Share decimal = in.Share'],
      { Account: 'B' },
      ['in 2', 'in 5'],
    ],
    [
      'a running total',
      { type: 'calculateBySet', pipes: [byAccount({ sort: ['Qty'] })] },
      ['Id integer = _current.Id', ['Sum integer = _cache.Sum + _current.Qty', { cached: true }]],
      { Id: '1' },
      ['in 3', 'in 1'],
    ],
    [
      'a share of a set',
      { type: 'calculateBySet', pipes: [byAccount()] },
      ['Id integer = _current.Id', 'Share decimal = _current.Qty / sum(in.Qty)'],
      { Id: '3' },
      ['in 1', 'in 3', 'in 4'],
    ],
    [
      'cache(), by its key',
      { pipes: [pull(), rate()] },
      [ID, 'Sum integer = cache(in.Account, _cacheValue + in.Qty * sum(rate.Rate))'],
      { Id: '3' },
      ['in 1', 'in 3', 'rate 11', 'rate 12', 'rate 13'],
    ],
    [
      'cache() in a branch',
      { pipes: [pull()] },
      [ID, 'Sum integer = if(in.Qty > 4, cache("all", _cacheValue + in.Qty), 0)'],
      { Id: '4' },
      ['in 1', 'in 2', 'in 4'],
    ],
    [
      'cache() that is not reached',
      { pipes: [pull()] },
      [ID, 'Sum integer = if(in.Qty > 4, cache("all", _cacheValue + in.Qty), 0)'],
      { Id: '5' },
      ['in 5'],
    ],
    [
      'cache() that only stores',
      { pipes: [pull()] },
      [ID, 'Last integer = cache(in.Account, in.Qty)'],
      { Id: '4' },
      ['in 4'],
    ],
    [
      'cache() across sets',
      { type: 'calculateBySet', pipes: [byAccount()] },
      ['Id integer = _current.Id', 'Sum integer = cache(_current.Code, _cacheValue + sum(in.Qty))'],
      { Id: '2' },
      ['in 1', 'in 3', 'in 4', 'in 2', 'in 5'],
    ],
    [
      'a Cartesian',
      { type: 'cartesian', outputFilter: 'pay.Id != 21', pipes: [pull(), paid({ group: [] })] },
      [ID, 'Other integer = pay.Id'],
      { Id: '2', Other: '23' },
      ['in 2', 'pay 23'],
    ],
    [
      'a price by date',
      {
        pipes: [
          pull(),
          rate({
            sort: ['From desc'],
            maxPerGroup: 1,
            filter: { all: [{ attribute: 'From', is: 'lessThanOrEqual', expression: 'in.Qty' }] },
          }),
        ],
      },
      [ID, 'Rate integer = rate.Rate'],
      { Id: '2' },
      ['in 2', 'rate 13'],
    ],
    [
      'a Best Match',
      { pipes: [pull(), rate({ index: { Code: '"44207" + in.Id' }, indexType: 'best' })] },
      [ID, 'Rate integer = rate.Rate'],
      { Id: '2' },
      ['in 2', 'rate 15'],
    ],
    [
      'an extraction filter',
      { pipes: [pull(), rate({ extractionFilter: 'rate.From < in.Qty' })] },
      [ID, 'Rate integer = sum(rate.Rate)'],
      { Id: '3' },
      ['in 3', 'rate 12'],
    ],
    [
      'a Multiplier look-up',
      { outputMultiplier: '[1, 2]', pipes: [pull(), rate({ multiplier: true })] },
      [ID, 'Rate integer = rate.Rate * _outputMultiplier'],
      { Id: '2', Rate: '30' },
      ['in 2', 'rate 13'],
    ],
    [
      'a branch that is not taken',
      { pipes: [pull(), rate()] },
      [ID, 'Rate integer = if(in.Qty > 3, sum(rate.Rate), 0)'],
      { Id: '3' },
      ['in 3'],
    ],
    [
      'look-ups in a loop',
      { pipes: [pull(), rate({ index: { Code: '$code' } })] },
      [ID, 'Rate integer = sum(forEach($each, [in.Code, "44"], sum(lookup(rate, $code = $each).Rate)))'],
      { Id: '1' },
      ['in 1', 'rate 11', 'rate 14'],
    ],
    [
      'a look-up that depends on _cache',
      {
        type: 'calculateBySet',
        pipes: [byAccount(), rate({ index: { Code: 'if(_cache.Sum > 5, "44", _current.Code)' } })],
      },
      ['Id integer = _current.Id', ['Sum integer = _cache.Sum + sum(rate.Rate)', { cached: true }]],
      { Id: '3' },
      ['in 1', 'in 3', 'rate 11', 'rate 14'],
    ],
    [
      'an aggregating look-up',
      {
        pipes: [
          pull(),
          rate({
            aggregates: [{ name: 'Most', attribute: 'Rate', function: 'maximum' }],
            filter: { all: [{ attribute: 'From', is: 'lessThan', expression: 'in.Qty' }] },
          }),
        ],
      },
      [ID, 'Rate integer = rate.Most'],
      { Id: '2' },
      ['in 2', 'rate 12', 'rate 13'],
    ],
    [
      'an Input Multiplier',
      {
        inputMultiplier: '["x", "y"]',
        type: 'aggregate',
        pipes: [
          byAccount({ filter: { all: [{ attribute: 'Code', is: 'notEquals', expression: '_inputMultiplier' }] } }),
        ],
      },
      [ACCOUNT, 'Not = _inputMultiplier'],
      { Account: 'A', Not: 'y' },
      ['in 1', 'in 4'],
    ],
    [
      "an Input Multiplier's look-up",
      { inputMultiplier: 'rate.Rate', pipes: [rate({ index: { Code: '"y"' } })] },
      ['Rate integer = _inputMultiplier'],
      { Rate: '30' },
      ['rate 12', 'rate 13'],
    ],
    [
      'a filter on the time',
      {
        type: 'aggregate',
        pipes: [
          byAccount({
            filter: { all: [{ attribute: 'Qty', is: 'lessThan', expression: 'if(now() == _fromDate, 6, 0)' }] },
          }),
        ],
      },
      [ACCOUNT, TOTAL],
      { Account: 'A' },
      ['in 1', 'in 3'],
    ],
  ];

  test.each(cases)('%s', async (_title, definition, lines, where, expected) => {
    const node = await trace(await built(definition, ...lines), where);
    expect(inputsOf(node)).toEqual(expected);
    expect(notesOf(node)).not.toMatch(/certain/);
    for (const { line, record } of node.inputs) expect(line).toBe((record.Id % 10) + 1);
  });

  test('a set, and not of the one whose key has the other sign', async () => {
    await apply({ name: 'Signed', attributes: attributes('Id integer', 'Amount decimal') });
    await load('Signed', 'Id,Amount\n1,5.0\n2,-5\n3,5.00\n4,-5\n');
    const definition = { type: 'calculateBySet', pipes: [pull({ group: ['Amount'] }, 'Signed')] };
    const counting = 'Count integer = _cache.Count + 1';
    for (const line of ['Count integer = countElements(in.Id)', [counting, { cached: true }] as [string, object]]) {
      const name = await built(definition, 'Id integer = _current.Id', line);
      expect(inputsOf(await trace(name, { Id: '3' }))).toEqual(['in 1', 'in 3']);
    }
  });

  test('calls of cache() that feed each other, which are said not to be listed', async () => {
    const lines = ['Before integer = cache(in.Account)', 'Now integer = cache(in.Account, in.Qty)'];
    const node = await trace(await built({ pipes: [pull()] }, ID, ...lines), { Id: '3' });
    expect([inputsOf(node), notesOf(node)]).toEqual([['in 3'], expect.stringMatching(/inputs are not listed/)]);
  });

  test('an In Memory table, which is computed again', async () => {
    await apply({
      ...{ name: 'Running', storageType: 'inMemory', pipes: [pull(), rate()] },
      attributes: [
        { ...attributes('Account = in.Account')[0], key: true },
        ...attributes('Sum integer = _cacheRecord.Sum + in.Qty * max(rate.Rate)'),
      ],
    });
    const name = await built({ pipes: [pull({}, 'Running')] }, 'Account = in.Account', 'Sum integer = in.Sum');
    const [inMemory] = (await trace(name, { Account: 'B' })).inputs;
    expect(inMemory).toMatchObject({ table: 'Running', record: { Sum: '220' } });
    expect(inputsOf(inMemory)).toEqual(['in 2', 'in 5', 'rate 12', 'rate 13', 'rate 11']);
    const { tree } = await traces.tree(context, addressOf(await idOf('Running'), inMemory.id), {
      depth: 1,
      limit: 9,
      attribute: 'Sum',
    });
    expect(tree.root.cell?.formula?.ingredients).toContainEqual({ label: '_cacheRecord.Sum', text: '210' });
    expect(await refusal(trace('Running', { Account: 'B' }))).toMatch(/is In Memory/);
  });

  test('a self-updating table, through each of its runs', async () => {
    const from = await source();
    const pipes = [byAccount({ mandatory: true }, from), { name: 'old', from: 'ITSELF', group: ['Account'] }];
    const name = await built(
      { type: 'merge', supersedeOnPipe: 'old', pipes },
      ACCOUNT,
      'Total integer = sum(in.Qty) + old.Total',
    );
    await load(from, 'Id,Account,Code,Qty\n7,B,x,100\n', { fileName: 'more.csv' });
    await run(name);
    const node = await trace(name, { Account: 'B' });
    expect(node.inputs[1]).toMatchObject({ pipe: 'old', record: { Total: '8' } });
    expect(leaves(node).map(({ file, line }) => `${file}:${line}`)).toEqual([
      'more.csv:2',
      'sales.csv:3',
      'sales.csv:6',
    ]);
  });

  test('large recordsets, by indexes that are built on first need, a page at a time', async () => {
    const rows = Array.from({ length: 20_000 }, (_, at) => [at + 1, `A${at % 100}`, 'x', 1]);
    const indexes = async (name: string) =>
      (
        await pool.query(
          `select from pg_indexes join millrace.segment s on tablename = 's' || s.id where table_id = $1 and recordset_id is not null`,
          [await idOf(name)],
        )
      ).rowCount;
    for (const [indexScheme, expected] of [
      ['latest', 2],
      ['none', 0],
    ] as const) {
      const from = await source({ indexScheme }, csv('Id,Account,Code,Qty', rows));
      const name = await totalsOf(from);
      expect(await indexes(from)).toBe(0);
      const node = await trace(name, { Account: 'A7' }, { limit: 2, page: { pipe: 'in', offset: 198 } });
      expect(node.pipes).toEqual([{ pipe: 'in', table: from, total: 200, offset: 198, listed: 2 }]);
      expect(node.inputs.map(({ line }) => line)).toEqual([19_809, 19_909]);
      expect(await indexes(from)).toBe(expected);
    }
  });

  test('recordsets that were written in parts', async () => {
    const inParts = { storageType: 'partitioned', advancedProperties: 'partRecords=1' };
    const pipes = [pull(), rate({ multiplier: true })];
    const priced = await built({ ...inParts, pipes }, ID, 'Account = in.Account', 'Qty integer = in.Qty * rate.Rate');
    const totals = await built({ ...inParts, type: 'aggregate', pipes: [byAccount({}, priced)] }, ACCOUNT, TOTAL);
    expect((await trace(totals, { Account: 'B' })).inputs.map((each) => inputsOf(each))).toEqual([
      ['in 2', 'rate 12'],
      ['in 2', 'rate 13'],
      ['in 5', 'rate 11'],
    ]);
  });

  test('a set that was processed in parts', async () => {
    await pool.query('update millrace.system set max_candidate_set_size = 2, revision = revision + 1');
    const definition = { type: 'aggregate', allowPartialSetProcessing: true, pipes: [byAccount()] };
    const [cut, whole] = [await built(definition, 'Ids = listToString(in.Id)'), await built(definition, TOTAL)];
    expect(inputsOf(await trace(cut, { Ids: '1,3' }))).toEqual(['in 1', 'in 3']);
    expect(inputsOf(await trace(whole, { Total: '16' }))).toEqual(['in 1', 'in 3', 'in 4']);
    await pool.query('update millrace.system set max_candidate_set_size = 1000000, revision = revision + 1');
  });

  test('Unread recordsets, and history records', async () => {
    const from = await source({ defaultDataRange: 'all' });
    await load(from, 'Id,Account,Code,Qty\n7,B,x,100\n');
    await change(from, 'update', { Id: '2' }, { Qty: '70' });
    const daily = await built(
      { type: 'aggregate', defaultDataRange: 'all', pipes: [byAccount({}, from)] },
      ACCOUNT,
      TOTAL,
    );
    expect(inputsOf(await trace(daily, { Total: '71' }))).toEqual(['in 2', 'in 5']);
    expect(inputsOf(await trace(daily, { Total: '100' }))).toEqual(['in 7']);
    const versions = await trace(await totalsOf(from, { includeHistory: true }), { Account: 'B' });
    expect(inputsOf(versions, 'Qty')).toEqual(['in 7', 'in 1', 'in 100', 'in 70']);
  });

  test("a day, by the time zone that the run had, whatever its values' types", async () => {
    const zone = (name: string) =>
      pool.query('update millrace.system set time_zone = $1, revision = revision + 1', [name]);
    await zone('Asia/Tokyo');
    await load('Calls', 'Id,At,Long\n1,2026-01-01T20:00:00Z,true\n2,2026-01-01T10:00:00Z,false\n');
    const lines = [ID, 'At datetime = in.At', 'Day date = in.At', 'Long trueFalse = in.Long', 'Part float = in.Id / 3'];
    const name = await built({ type: 'merge', pipes: [pull({ group: ['At', 'Long'] }, 'Calls')] }, ...lines);
    await zone('UTC');
    const node = await trace(name, { Day: '2026-01-02' });
    expect([inputsOf(node), node.notes]).toEqual([['in 1'], undefined]);
  });

  test('a period, by its own dates', async () => {
    const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
    await load(
      'Daily takings',
      csv('Id,Day,Qty', [
        [1, day(2), 5],
        [2, day(1), 7],
        [3, day(2), 1],
      ]),
    );
    const filter = { all: [{ attribute: 'Day', is: 'equals', expression: '_fromDate' }] };
    const definition = { type: 'aggregate', period: 'daily', startDate: day(2), defaultDataRange: 'all' };
    const name = await built({ ...definition, pipes: [pull({ filter }, 'Daily takings')] }, TOTAL);
    expect(inputsOf(await trace(name, { Total: '6' }))).toEqual(['in 1', 'in 3']);
  });

  test('a collector: the line of a file, and that it kept no more', async () => {
    drop('in', { 'a.csv': 'Ref,Qty\nr1,1\n', 'b.csv': 'Ref,Qty\n\nr2,2\nr3,3\n' });
    const collector = { directory: 'in', settleSeconds: 0, attributes: attributes('Ref', 'Qty integer') };
    await model({
      fileCollectors: [
        { name: 'Files', ...collector },
        { name: 'Same files', ...collector },
        { name: 'Stacked files', ...collector },
      ],
    });
    const each = await built({ pipes: [pull({}, 'Files')] }, 'Ref = in.Ref', 'File = in._fileName');
    expect(await trace(each, { Ref: 'r3' })).toMatchObject({ file: 'b.csv', path: 'in/b.csv', line: 4, inputs: [] });
    const all = await trace(await built({ type: 'aggregate', pipes: [pull({}, 'Same files')] }, TOTAL), { Total: '6' });
    expect(notesOf(all)).toMatch(/Same files is a collector, and kept none/);
    expect(notesOf(all)).toContain('The run read in/a.csv (1 record), in/b.csv (2 records).');
    expect(all.pipes[0].total).toBeNull();
    expect(all.line).toBeUndefined();
    const stacked = await built({ pipes: [pull({}, 'Stacked files'), paid({ group: [] })] }, 'Id integer = pay.Id');
    expect(inputsOf(await trace(stacked, { Id: '22' }))).toEqual(['pay 22']);
  });
});

describe('a cell', () => {
  test('has its expression as it was, and the values that went in, after renames and a new type', async () => {
    const from = await source();
    const pipes = [pull({}, from), rate()];
    const name = await built(
      { pipes },
      ID,
      ['Twice integer = do($bonus = 3, in.Qty * 2)', { local: true }],
      'Net integer = _out.Twice * sum(rate.Rate) + $bonus + in.Qty',
    );
    await engine.editAttribute(name, 'Net', { expression: '0' });
    await apply({
      name: from,
      attributes: [
        ...attributes('Id integer', 'Account', 'Code'),
        { name: 'Count', renamedFrom: 'Qty', type: 'decimal' },
      ],
    });
    expect(await trace(name, { Id: '3' }, { attribute: 'Net' })).toMatchObject({
      value: '205',
      expression: '_out.Twice * sum(rate.Rate) + $bonus + in.Qty',
      values: [
        { name: '_out.Twice', value: '4' },
        { name: 'rate.Rate', value: '[20, 30]' },
        { name: '$bonus', value: '3' },
        { name: 'in.Qty', value: '2' },
      ],
      inputs: [{ record: { Count: '2' } }, { pipe: 'rate' }, { pipe: 'rate' }],
    });
    const local = await trace(name, { Id: '3' }, { attribute: 'Twice' });
    expect([local.value, inputsOf(local)]).toEqual(['4', ['in 3']]);
  });

  test('reads well on the command line', async () => {
    const name = await totalsOf('Sales');
    expect((await text(name, { Account: 'A' }, { attribute: 'total', limit: 2 })).split('\n')).toEqual([
      `${name}: Account = "A", Total = 16`,
      '  Total is 16, from sum(in.Qty)',
      '    in.Qty = [5, 2, …] (3 values)',
      '  in: 2 of 3 records are listed',
      '  in <- Sales: Id = 1, Account = "A", Code = "x", Qty = 5 (sales.csv, line 2)',
      '  in <- Sales: Id = 3, Account = "A", Code = "y", Qty = 2 (sales.csv, line 4)',
    ]);
  });

  test('that is Kept leads to who typed it, and a comment hides no input', async () => {
    const name = await built({ pipes: [pull()] }, [ID, { primaryKey: true }], ['Owner', { kept: true }]);
    await change(name, 'update', { Id: '2' }, { Owner: 'Ann' }, 'Hers');
    expect(await trace(name, { Id: '2' })).toMatchObject({ change: { by: 'cli' }, inputs: [{ line: 3 }] });
    await run(name);
    expect(await trace(name, { Id: '2' }, { attribute: 'Owner' })).toMatchObject({
      change: { action: 'kept', note: 'Hers' },
      inputs: [],
    });
  });

  test('that depends on chance says so, and lists no record that chance chose', async () => {
    await model({ sequences: [{ name: 'Tickets' }] });
    const pipes = [pull(), rate({ index: { Code: 'if(_out.Ticket > 0, "x", "y")' } })];
    const name = await built(
      { pipes },
      ID,
      'Ticket integer = nextValue("Tickets")',
      'Rate integer = sum(rate.Rate) + _out.Ticket',
    );
    const node = await trace(name, { Id: '2' }, { attribute: 'Rate' });
    expect([inputsOf(node), node.values]).toEqual([['in 2'], [{ name: '_out.Ticket', value: '2' }]]);
    expect(notesOf(node)).toMatch(/Pipe rate: Its records were chosen by random\(\), a sequence/);
    expect((await pool.query(`select last_value from pg_sequences where schemaname = 'millrace_data'`)).rows).toEqual([
      { last_value: '6' },
    ]);
  });
});

describe('history', () => {
  test('a manual change ends the trace, and one made after the run is not in it', async () => {
    const from = await source();
    await change(from, 'update', { Id: '2' }, { Qty: '70' }, 'Mistyped');
    await change(from, 'insert', {}, { Id: '8', Account: 'B', Qty: '3' });
    const name = await totalsOf(from);
    await change(from, 'update', { Id: '5' }, { Qty: '1000' });
    await change(from, 'delete', { Id: '8' });
    expect((await trace(name, { Account: 'B' })).inputs).toMatchObject([
      {
        record: { Qty: '70' },
        change: { action: 'update', by: 'cli', note: 'Mistyped' },
        changed: ['Qty'],
        inputs: [],
        before: { record: { Qty: '7' }, line: 3 },
      },
      { record: { Qty: '1' }, line: 6 },
      { record: { Id: '8' }, change: { action: 'insert' } },
    ]);
    expect(await trace(from, { Id: '2' }, { attribute: 'Code' })).toMatchObject({ file: 'sales.csv', line: 3 });
  });

  test("an action's change has its name, and a recomputed attribute its expression", async () => {
    const actions = [
      { name: 'Add', actsOn: 'nothing', steps: [{ do: 'insert', set: [{ attribute: 'Qty', expression: '4' }] }] },
    ];
    await apply({ name: 'Typed', attributes: attributes('Qty integer', 'Twice integer = _out.Qty * 2'), actions });
    await engine.services.get(ActionsService).run(context, { actionId: (await table('Typed')).actions[0].id });
    expect(await trace('Typed', { Qty: '4' }, { attribute: 'Twice' })).toMatchObject({
      change: { action: 'insert', note: 'Action "Add"' },
      expression: '_out.Qty * 2',
      values: [{ name: '_out.Qty', value: '4' }],
      notes: ['An action keeps none of the values that it read.'],
    });
  });

  test('an update by key has its own file and line', async () => {
    const from = await source();
    await load(from, 'Id,Account,Code,Qty\n9,C,x,1\n5,B,x,2\n', { fileName: 'fix.csv', key: ['Id'] });
    const { inputs } = await trace(await totalsOf(from), { Account: 'B' });
    expect(inputs).toMatchObject([
      { file: 'sales.csv', line: 3 },
      { file: 'fix.csv', line: 3, changed: ['Qty'], before: { line: 6 } },
    ]);
  });

  test('a record that was overwritten says so, and none that took its place is listed', async () => {
    const from = await source({ auditManualChanges: false });
    const [totals, largest] = [await totalsOf(from), await totalsOf(from, { sort: ['Qty desc'], maxPerGroup: 1 })];
    await change(from, 'update', { Id: '2' }, { Qty: '0' });
    const node = await trace(totals, { Account: 'B' }, { attribute: 'Total' });
    expect([inputsOf(node), node.values]).toEqual([['in 2', 'in 5'], []]);
    expect(notesOf(node)).toMatch(/overwritten or deleted in place since the run read them/);
    expect(node.inputs[0]).toMatchObject({
      overwritten: { by: 'cli' },
      notes: [expect.stringMatching(/overwritten in place by cli/)],
    });
    expect(inputsOf(await trace(largest, { Account: 'B' }))).toEqual(['in 2']);
    await change(from, 'update', { Id: '1' }, { Account: 'B' });
    expect(inputsOf(await trace(totals, { Account: 'A' }))).toEqual(['in 1']);
  });

  test('an overwritten record does not lead to another look-up record that has the same value', async () => {
    const from = await source({ auditManualChanges: false });
    await load('Flat', 'Id,Code,Rate\n11,x,10\n12,y,10\n');
    const name = await built({ pipes: [pull({}, from), rate({}, 'Flat')] }, ID, 'Rate integer = rate.Rate');
    await change(from, 'update', { Id: '1' }, { Code: 'y' });
    const node = await trace(name, { Id: '1' });
    expect(inputsOf(node)).toEqual(['in 1']);
    expect(notesOf(node)).toContain('Pipe rate: Its records cannot be named for certain');
    expect(inputsOf(await trace(name, { Id: '2' }))).toEqual(['in 2', 'rate 12']);
  });

  test('inputs that were rolled back are shown until they are purged', async () => {
    const from = await source();
    await change(from, 'update', { Id: '2' }, { Code: 'q' });
    const name = await totalsOf(from);
    await rollback(from);
    const node = await trace(name, { Account: 'B' });
    expect(inputsOf(node, 'Code')).toEqual(['in q', 'in x']);
    expect(notesOf(node)).toMatch(/have since been rolled back/);
    const now = await models.current(context);
    await purge(context, { ...now, system: { ...now.system, deleteTempAfterDays: 0 } }, await table(from));
    expect(await trace(name, { Account: 'B' })).toMatchObject({
      inputs: [],
      notes: expect.arrayContaining([expect.stringMatching(/purged/)]),
    });
  });

  test('inputs that retention has deleted are said to be', async () => {
    const from = await source({ retention: { keepRecordsets: 1 } });
    const [totals, each] = [
      await totalsOf(from),
      await built({ pipes: [pull({}, from), rate()] }, ID, 'Rate integer = sum(rate.Rate)'),
    ];
    const merged = await built({ type: 'merge', pipes: [paid(), byAccount({}, from)] }, ACCOUNT, TOTAL);
    await load(from, 'Id,Account,Code,Qty\n1,B,x,8\n');
    await prune(context, await models.current(context), await table(from));
    expect((await trace(merged, { Account: 'A' })).pipes).toMatchObject([{ total: 2 }, { total: null }]);
    for (const node of [await trace(totals, { Account: 'B' }), await trace(each, { Id: '1' })]) {
      expect(node.inputs).toEqual([]);
      expect(notesOf(node)).toContain(`Retention has deleted records of ${from}`);
    }
  });

  test.each([false, true])('a copy leads to its original (moved: %s)', async (move) => {
    const [from, to] = [await source(), await source()];
    await change(from, 'delete', { Id: '1' });
    const [, { id }] = await recordsets(from);
    await transfer(context, models.source, {
      tableId: await idOf(from),
      recordsetId: id,
      targetId: await idOf(to),
      move,
    });
    const node = await trace(to, { Id: '4' });
    expect(node.line).toBeUndefined();
    expect(node.inputs).toMatchObject([{ pipe: 'original', table: from, file: 'sales.csv', line: 5 }]);
  });
});

test('what goes into a record is kept from someone who may not view all of it', async () => {
  const name = await built({ pipes: [pull(), rate()] }, ID, 'Rate integer = sum(rate.Rate) + in.Qty');
  const barred = { view: new Set([await idOf('Sales')]), change: new Set<number>(), inputs: new Set<number>() };
  const outsider = { ...context, actor: { ...context.actor, barred } };
  const node = await trace(name, { Id: '1' }, { attribute: 'Rate' }, outsider);
  expect(node).toMatchObject({
    value: '15',
    values: [],
    inputs: [],
    notes: [expect.stringMatching(/^Access Permissions/)],
  });
  const address = addressOf(await idOf('Sales'), '1');
  expect(await refusal(traces.tree(outsider, address, { depth: 1, limit: 1 }))).toMatch(/do not allow you to view/);
});

test('a request that names no one record is refused', async () => {
  expect(await refusal(trace('Sales', { Account: 'A' }))).toMatch(/3 records of Sales have those values/);
  expect(await refusal(trace('Sales', { Account: 'Z' }))).toBe(
    'No record of Sales has Account = "Z", so there is nothing to trace.',
  );
  expect(await refusal(trace('Sales', { Id: '1' }, { attribute: 'Qt' }))).toMatch(/no attribute "Qt".*Qty/);
  for (const key of ['99', '1-99999-1', '1-1-1'])
    expect(await refusal(traces.tree(context, addressOf(await idOf('Sales'), key), { depth: 1, limit: 1 }))).toMatch(
      /no such record/,
    );
});

test("generated models' records are recomputed from their traced inputs alone", () => recomputesFromInputs(engine));
