import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testEngine } from '../support/engine.js';

const { context, modelFiles, load, run, read, values, rollback } = await testEngine();

const example = (name) => readFileSync(new URL(`../../examples/reconciliation/${name}`, import.meta.url), 'utf8');
const pence = (amounts) => amounts.reduce((sum, amount) => sum + Number(amount.replace('.', '')), 0);

test('the demo finds what its README says', async () => {
  await modelFiles.apply(context, example('model.yaml'), 'model.yaml');
  for (const name of ['Invoices', 'Payments', 'Rates']) await load(name, example(`${name.toLowerCase()}.csv`));
  await run('Mismatches');
  await run('Summary');
  expect(await read('Mismatches', ['Invoice', 'Status', 'OwedGBP'])).toEqual([
    ['INV-2502', 'Unpaid', '3120.00'],
    ['INV-2489', 'Short-paid', '2105.00'],
    ['INV-2531', 'Unpaid', '1466.25'],
    ['INV-2418', 'Short-paid', '25.00'],
    ['INV-2447', 'Overpaid', '-360.00'],
    ['INV-2291', 'No invoice', '-640.00'],
    ['INV-2476', 'Paid twice', '-831.12'],
  ]);
  expect((await read('Summary', ['Status', 'Invoices', 'OwedGBP']))[0]).toEqual(['Matched', '144', '0.00']);
  expect(pence(await values('Summary', 'BilledGBP'))).toBe(23_451_006);
  expect(pence(await values('Summary', 'OwedGBP'))).toBe(488_513);

  await load('Payments', `${example('payments.csv')}PAY-7175,2026-05-29,INV-2502,Alderbrook Joinery,GBP,3120.00\n`);
  await run('Mismatches');
  expect(await values('Mismatches', 'Invoice')).not.toContain('INV-2502');
  await rollback('Payments');
  await run('Mismatches');
  expect(await values('Mismatches', 'Invoice')).toContain('INV-2502');
});
