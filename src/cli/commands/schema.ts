import { modelFileSchemaText } from '../../model-file/schema.js';

export function schema(): Promise<void> {
  process.stdout.write(modelFileSchemaText());
  return Promise.resolve();
}
