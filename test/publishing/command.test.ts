import { expect, test } from 'vitest';
import { testInstallation } from '../support/cli.js';
import { testEngine } from '../support/engine.js';

const installation = await testInstallation();
const { load, values } = await testEngine(installation);

test('apply prints its plan and what it would lose, and needs --allow-data-loss for that alone', async () => {
  await load('Stock', 'Qty\n3\nlots\n');
  const model = (type: string) => `millrace: 1
tables:
  - name: Stock
    retention: { keepRecordsets: 1 }
    attributes:
      - { name: Qty, type: ${type} }`;
  const apply = (type: string, ...options: string[]) =>
    installation.call('apply', installation.file('m.yaml', model(type)), ...options);

  const dry = await apply('integer', '--dry-run');
  expect([dry.status, dry.stdout]).toEqual([1, expect.stringContaining('Type: String -> Integer')]);
  expect(dry.stderr).toMatch(
    /--allow-data-loss.*\n.*m.yaml, line 6: Stock, attribute Qty: .* 1 stored value, such as "lots"/,
  );
  expect(await apply('string')).toMatchObject({ status: 0, stderr: expect.stringContaining('warning: Stock: ') });
  expect(await values('Stock', 'Qty')).toEqual(['3', 'lots']);
  expect(await apply('integer', '--allow-data-loss')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('for 14 days'),
  });
  expect(await values('Stock', 'Qty')).toEqual(['3', null]);
});
