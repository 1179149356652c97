import { afterAll } from 'vitest';

const steps: (() => unknown)[] = [];

/** Runs a step after the file's last test, the latest first. Unlike `afterAll`, it may be called inside a test. */
export function afterFile(step: () => unknown) {
  steps.push(step);
}

afterAll(async () => {
  const errors = [];
  for (const step of steps.splice(0).reverse()) {
    try {
      await step();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw new AggregateError(errors, 'Cleaning up failed');
});
