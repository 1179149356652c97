import { readFileSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { testInstallation } from '../support/cli.js';
import { testEngine } from '../support/engine.js';
import { blocksOf, commandsOf, PAGES } from './support.js';

const installation = await testInstallation();
const { ok, file, folder } = installation;
const { modelFiles, context, pool, apply, load, run, read } = await testEngine(installation);
const GIVEN = parse(readFileSync('test/manual/given.yaml', 'utf8'));
await pool.query(`insert into millrace.user_group (name) values ('Payroll'), ('Auditors')`);

/** An example may be a whole model file, a part of one, or just some tables. */
function applyExample(page: string, example: string, dryRun: boolean) {
  const written = parse(example);
  const own = Array.isArray(written) ? { tables: written } : written;
  const given = GIVEN[basename(page, '.md')] ?? {};
  const tables = new Map();
  for (const table of [...(given.tables ?? []), ...(own.tables ?? [])])
    tables.set(table.name, { ...tables.get(table.name), ...table });
  const model = { millrace: 1, ...given, ...own, tables: [...tables.values()] };
  return modelFiles.apply(context, JSON.stringify(model), page, { dryRun });
}

const modelsOf = (page: string) => blocksOf(page, 'yaml').filter((example) => parse(example) !== null);

async function runCommands(page: string) {
  const commands = commandsOf(page);
  expect(commands).not.toEqual([]);
  for (const words of commands) await ok(...words);
}

test.each(PAGES.filter((page) => modelsOf(page).length > 0))('the model in %s applies', async (page) => {
  for (const example of modelsOf(page)) expect(await applyExample(page, example, true)).not.toEqual([]);
});

test('the expressions give what their page says', async () => {
  const [discounted, withVariable, loop] = blocksOf('docs/expressions.md', '');
  const computed = (...expressions) =>
    expressions.map((expression, at) => ({ name: `Value ${at}`, type: 'decimal', decimalPlaces: 0, expression }));
  await load('Lines', 'Qty,Price,Amount\n10,200,600\n1,5,-50\n1,5,500\n1,5,70\n');
  await apply(
    { name: 'Priced', pipes: [{ from: 'Lines' }], attributes: computed(discounted, withVariable) },
    { name: 'Paid', type: 'aggregate', pipes: [{ from: 'Lines' }], attributes: computed(loop) },
  );
  await run('Priced');
  await run('Paid');
  expect((await read('Priced', ['Value 0', 'Value 1'])).slice(0, 2)).toEqual([
    ['1900', '1900'],
    ['5', '5'],
  ]);
  expect(await read('Paid', ['Value 0'])).toEqual([['1100']]);

  const claims = [
    ...readFileSync('docs/expressions.md', 'utf8').matchAll(/`([^`]+)` is (?:`([^`]+)`|(\d+(?:\.\d+)?))/g),
  ];
  const verdicts = await ok('eval', ...claims.map(([, left, right, number]) => `(${left}) == (${right ?? number})`));
  expect(verdicts.trim().split('\n')).toEqual(claims.map(() => 'true'));
});

test('the README’s commands run', async () => {
  symlinkSync(resolve('examples'), join(folder, 'examples'));
  await runCommands('README.md');
  expect(readFileSync(join(folder, 'takings.xlsx'), 'latin1')).toMatch(/^PK/);
});

test('the guides’ commands run, on their own models', async () => {
  for (const page of ['docs/actions.md', 'docs/views.md', 'docs/file-tables.md'])
    await applyExample(page, modelsOf(page)[0], false);
  await load('Rates', 'Code,Rate\nA,0.1\n');
  await load('Exceptions', 'Invoice,Difference,WrittenOff\nA17,0.02,\n');
  file('lease.pdf', 'lease');
  file('door.jpg', 'door');
  for (const page of ['editing', 'history', 'actions', 'grid', 'file-tables', 'console'])
    await runCommands(`docs/${page}.md`);
  expect(await read('Write-offs', ['Invoice', 'Amount', 'Reason'])).toEqual([['A17', '0.02', 'Rounding']]);
});
