import { expect, test } from 'vitest';
import { fieldReference } from '../../src/model/field-reference.js';

test('the field reference follows the declarations', async () => {
  await expect(fieldReference()).toMatchFileSnapshot('../../docs/fields.md');
});
