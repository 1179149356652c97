import type { PipeTransform } from '@nestjs/common';
import { NotFoundError, UserError } from '../user-error.js';
import { formatCount, quoted } from '../wording.js';

export const MAX_ID = 2 ** 31 - 1;

type Parameters = Readonly<Record<string, unknown>>;

/** For `@Param('id', ID)`. */
export const ID: PipeTransform<string, number> = {
  transform(text) {
    if (/^\d+$/.test(text) && Number(text) <= MAX_ID) return Number(text);
    throw new NotFoundError('There is nothing at this address.');
  },
};

export function textParameter(parameters: Parameters | undefined, name: string): string | undefined {
  const value = parameters?.[name];
  if (value === undefined || typeof value === 'string') return value;
  throw new UserError(`"${name}" is given more than once.`);
}

export function numberParameter(
  parameters: Parameters | undefined,
  name: string,
  least = 1,
  most = MAX_ID,
): number | undefined {
  const text = textParameter(parameters, name);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new UserError(`"${name}" must be a whole number from ${least} to ${formatCount(most)}, not ${quoted(text)}.`);
}

export function choiceParameter<Choice extends string>(
  parameters: Parameters | undefined,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = textParameter(parameters, name);
  const choice = choices.find((each) => each === text);
  if (text === undefined || choice) return choice;
  throw new UserError(`"${name}" must be ${choices.join(' or ')}, not ${quoted(text)}.`);
}
