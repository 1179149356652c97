import { expect, test } from 'vitest';
import {
  checkTemplate,
  emitTemplate,
  renameInExpression,
  type Bindings,
  type TemplateEscape,
} from '../../src/expression/index.js';
import { testDatabase } from '../support/database.js';
import { SCOPE } from './harness.js';

const { pool } = await testDatabase();

test.each<[string, TemplateEscape, string]>([
  ['', 'text', ''],
  ["it's $5 {or} so", 'text', "it's $5 {or} so"],
  ['${$n = 1 + 1} and ${$n * 2}${_NULL}', 'text', '2 and 4'],
  ['${"}" /* } */ + \'${\'}', 'text', '}${'],
  ['out/${"../a\\\\b:c"}.csv', 'fileName', 'out/_._a_b_c.csv'],
  ['/find?q=${"é &/=1"}&x', 'url', '/find?q=%C3%A9%20%26%2F%3D1&x'],
  ['<b>${"<i>&\'"}</b>', 'html', '<b>&lt;i&gt;&amp;&#39;</b>'],
  ['{"a": "${"say \\"hi\\"\\n"}"}', 'json', '{"a": "say \\"hi\\"\\n"}'],
  ['Re: ${"a\\nBcc: b"}', 'line', 'Re: a Bcc: b'],
])('%j as %s', async (text, escape, expected) => {
  const written = emitTemplate(checkTemplate(text, SCOPE).template!, {} as Bindings, escape);
  expect((await pool.query(`select ${written.text} as text`)).rows).toEqual([{ text: expected }]);
});

test('errors stand where they are in the whole text', () => {
  const text = 'a ${in.nope} b ${1 +} c ${2';
  const { template, errors } = checkTemplate(text, SCOPE);
  expect(template).toBeNull();
  expect(errors.map(({ span }) => text.slice(span.from, span.to))).toEqual(['nope', '+', '${']);
});

test('a sequence is renamed only where it is named as one', () => {
  const renamed = renameInExpression(`"Tickets" + NextValue( 'tickets' ) + curValue("Other")`, SCOPE, {
    sequenceId: 1,
    name: 'A "B"',
  });
  expect(renamed).toBe('"Tickets" + NextValue( "A \\"B\\"" ) + curValue("Other")');
});
