import { expect, test } from 'vitest';
import { Evaluator } from '../../src/engine/analysis/evaluator.js';
import { GivenRows } from '../../src/engine/analysis/given-values.js';
import type { Model } from '../../src/engine/model.js';
import {
  checkExpression,
  mapTemplate,
  promptLabels,
  renameInExpression,
  RESULT_VARIABLES,
  type Scope,
} from '../../src/expression/index.js';
import { sql } from '../../src/platform/sql.js';
import { testEngine } from '../support/engine.js';

const { context } = await testEngine();
const model = { system: { timeZone: 'Europe/London' } } as Model;
const members = [
  { id: 1, name: 'Amount', type: 'decimal' },
  { id: 2, name: 'Due Date', type: 'date' },
] as const;
const scope: Scope = {
  pipes: [],
  given: {
    ...RESULT_VARIABLES,
    _url: true,
    _files: true,
    _keyList: { type: 'integer' },
    _form: members,
    _grid: members,
    _prompt: 'labels',
    _context: [{ name: 'Codes', type: 'string', isList: true }],
  },
};
const values = {
  _url: "it's",
  _files: ['a.csv', 'b.csv'],
  _keyList: ['3', 4],
  _errors: 2,
  _error: [{ message: 'One', time: new Date('2026-07-01T10:00Z') }, { message: 'Two' }],
  _form: { amount: '12.50', 'Due Date': '2026-03-31' },
  _prompt: { Region: 'North' },
  _context: { Codes: ['x', 'y'] },
  _grid: new GivenRows(sql`generate_series(1, 1000) n`, sql`-n`, ({ id }) =>
    id === 1 ? sql`n::numeric` : sql`null::date`,
  ),
};
const evaluator = new Evaluator(context, model, scope, values);

test.each<[string, string | null | string[]]>([
  ['_URL', "it's"],
  ['_files', ['a.csv', 'b.csv']],
  ['sum(_keyList) + _errors', '9'],
  ['_suspended', null],
  ['_form.AMOUNT * 2 == 25', 'true'],
  ['dateAdd(_form."Due Date", _DAY, 1)', '2026-04-01'],
  ['_prompt.region', 'North'],
  ['_context.Codes[2]', 'y'],
  ['_error.message', ['One', 'Two']],
  ['"" + _error[1].time', '20260701.110000'],
  ['countElements(_file) + countElements(_error)', '2'],
  ['_file.name', []],
  [
    '[countElements(_grid), sum(_grid.Amount), first(_grid.Amount), last(_grid.Amount)]',
    ['1000', '500500', '1000', '1'],
  ],
  ['forEach($n, [1, 2], _grid.Amount[$n] + max(_grid.Amount) + _form.Amount)', ['2012.50', '2011.50']],
  ['[1, "a"]', ['1', 'a']],
])('%s', async (text, expected) => {
  const computed = await evaluator.compute('It', text);
  expect('items' in computed ? computed.items : computed.value).toEqual(expected);
});

test('a template gives its text, or its parts', async () => {
  expect(await evaluator.template('URL', '/a?b=${_url}&c=${_prompt.Region}', 'url')).toBe('/a?b=it%27s&c=North');
  expect((await evaluator.parts('Body', 'x ${_errors}')).filter(({ text }) => text !== '')).toEqual([
    { text: 'x ', isValue: false },
    { text: '2', isValue: true },
  ]);
});

test('a failure names the field, and messages are heard unless it is a rehearsal', async () => {
  await expect(evaluator.compute('Total', '_grid.Amount + 1')).rejects.toThrow('Total: _grid.Amount has 1000 values');
  for (const rehearses of [false, true]) {
    const heard: string[] = [];
    const onMessage = (level, text) => heard.push(`${level} ${text}`);
    await new Evaluator(context, model, scope, values, { rehearses, onMessage }).compute('It', 'error("No")');
    expect(heard).toEqual(rehearses ? [] : ['error No']);
  }
});

test.each([
  ['_response', '_response can be used only in an HTTP exporter, after the export.'],
  ['_form.Amont', '_form has no "Amont". Did you mean "Amount"?'],
  ['_grid', '_grid needs a dot and a name after it, as in _grid.Amount.'],
  ['_prompt."a b"', "A prompt's label is a letter, then letters, digits or _."],
  ['_lineNumber', '_lineNumber can be used only on a pipe from a file collector, as in in._lineNumber.'],
])('%s is an error', (text, message) => {
  expect(checkExpression(text, scope, { as: 'any' }).errors.map((error) => error.message)).toEqual([message]);
});

test('a member of a variable that the place does not give says where it can be used', () => {
  const { errors } = checkExpression('_grid.Amount', { pipes: [] }, { as: 'any' });
  expect(errors.map(({ message }) => message)).toEqual(['_grid can be used only in an action that acts on records.']);
});

test('labels are listed once, and renames reach members', () => {
  expect(promptLabels(['_prompt.From + "_prompt.No" // _prompt.Nor', '_PROMPT.from + _prompt.To'])).toEqual([
    'From',
    'To',
  ]);
  const rename = (text) => renameInExpression(text, scope, { attributeId: 1, name: 'Net Sum' });
  expect(mapTemplate('_form.Amount ${_form.amount} ${_grid[1].Amount + _prompt.Amount}', rename)).toBe(
    '_form.Amount ${_form."Net Sum"} ${_grid[1]."Net Sum" + _prompt.Amount}',
  );
});
