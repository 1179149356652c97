import { InvalidArgumentError } from 'commander';

/** A command's code is loaded only when it runs, so that help is instant and no command pays for the portal's. */
export function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...values: never[]) => Promise<void>>>,
  name: Name,
): (...values: unknown[]) => Promise<void> {
  return async (...values) => (await load())[name](...(values as never[]));
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}
