import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTILE, testScreens, words } from '../portal/screens.js';
import { HTMX } from '../support/portal.js';
import { expectAccessibleInBothThemes } from './support.js';

const screens = await testScreens();
const { apply, idOf } = screens;
const designer = await screens.signIn('Designer');
const dump = async () => (await designer.get('/model-file/download')).text;
const fileOf = (...tables: object[]) => JSON.stringify({ millrace: 1, tables });

async function send(step: 'plan' | 'apply', content: string | Buffer, previewed = '') {
  const form = new FormData();
  form.set('previewed', previewed);
  form.set('file', new Blob([content]), 'modèle.yaml');
  const { status, text } = await designer.post(`/model-file/${step}`, form, HTMX);
  return { status, text, said: words(text), digest: /data-apply-plan="(\w+)"/.exec(text)?.[1] };
}

test('a plan changes nothing, and only the plan that was seen is applied', async () => {
  await apply({ name: 'Notes', attributes: [{ name: 'Text' }] });
  const file = fileOf({ name: 'Notes', attributes: [{ name: 'Text', length: 9 }] }, { name: HOSTILE });
  const original = await dump();
  const first = await send('plan', file);
  expect(first.said).toContain('Change Attribute Text Length blank → 9');
  expect(first.text).not.toContain('<script>');
  expect((await send('apply', file)).status).toBe(422);
  expect(await dump()).toBe(original);

  await apply({ name: 'Notes', attributes: [{ name: 'Text' }, { name: 'Meanwhile' }] });
  const meanwhile = await dump();
  const second = await send('apply', file, first.digest);
  expect(second.said).toMatch(/nothing was applied.*Delete Attribute Meanwhile/);
  expect([await dump(), await idOf(HOSTILE)]).toEqual([meanwhile, undefined]);

  expect((await send('apply', file, second.digest)).said).toContain('Applied modèle.yaml');
  expect((await send('plan', file)).said).toBe('The model already matches modèle.yaml.');
  expect((await send('plan', await dump())).said).toContain('already matches');
});

test('values that arrive after the plan are not lost on confirmation', async () => {
  await apply({ name: 'Codes', attributes: [{ name: 'Code' }] });
  const file = fileOf({ name: 'Codes', attributes: [{ name: 'Code', length: 2 }] });
  const { digest } = await send('plan', file);
  await screens.load('Codes', 'Code\nlong');
  const { status, said } = await send('apply', file, digest);
  expect([status, said]).toEqual([422, expect.stringMatching(/nothing was applied.*Codes, attribute Code.*"long"/)]);
  expect(await dump()).not.toContain('length: 2');
});

test('a plan warns of what a tab would ask about', async () => {
  await apply({ name: 'Log', attributes: [{ name: 'Line' }] });
  const { text } = await send(
    'plan',
    fileOf({ name: 'Log', retention: { keepDays: 1 }, attributes: [{ name: 'Line' }] }),
  );
  expect(text).toMatch(/notice warning.*<p>Log: /);
});

test('a file that cannot be read is refused with its cause', async () => {
  expect((await send('plan', '')).said).toContain('begins with "millrace: 1"');
  expect((await send('plan', 'millrace: 1\ntables: [')).said).toContain('modèle.yaml, line 2');
  expect((await send('plan', Buffer.from('millrace: 1 # é', 'latin1'))).said).toContain('not UTF-8');
  expect((await send('plan', '#'.repeat(11 * 2 ** 20))).said).toContain('larger than 10 MB');
  expect(words((await designer.post('/model-file/plan', {}, HTMX)).text)).toBe('Choose a model file.');
});

test('an editor can fetch the schema without signing in', async () => {
  const { text } = await screens.visitor().get('/model-file/schema.json');
  expect(JSON.parse(text).definitions.table.properties.type.enum).toContain('merge');
});

test('a designer downloads the model, corrects a file by its lines, and applies it', async () => {
  const { page, centre } = await screens.browse('Designer', '/model-file');
  const downloading = page.waitForEvent('download');
  await centre.getByRole('link', { name: 'Download the model' }).click();
  expect(readFileSync(await (await downloading).path(), 'utf8')).toBe(await dump());

  const path = join(screens.dataDir, 'mine.yaml');
  const write = (type: string) =>
    writeFileSync(
      path,
      `millrace: 1\ntables:\n  - name: Rates\n    attributes:\n      - { name: Vat, type: ${type} }\n`,
    );
  write('money');
  await centre.getByLabel('choose one').setInputFiles(path);
  await centre.getByText('mine.yaml, line 5: Rates, attribute Vat: Type must be one of').waitFor();
  await expectAccessibleInBothThemes(page);

  write('decimal');
  await centre.getByLabel('choose one').setInputFiles(path);
  await centre.getByRole('button', { name: 'Cancel' }).click();
  expect(await centre.locator('#model-file-outcome').innerText()).toBe('');

  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], 'dropped.yaml'));
      return transfer;
    },
    readFileSync(path, 'utf8'),
  );
  await centre.dispatchEvent('drop', { dataTransfer });
  await centre.getByRole('heading', { name: 'What dropped.yaml would change' }).waitFor();
  await expectAccessibleInBothThemes(page);
  expect(await idOf('Rates')).toBeUndefined();
  await centre.getByRole('button', { name: 'Apply these changes' }).press('Enter');
  await centre.getByText('Applied dropped.yaml').waitFor();
  await page.locator('#repository').getByRole('link', { name: 'Rates', exact: true }).waitFor();
});
