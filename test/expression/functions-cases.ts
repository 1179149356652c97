import { describe, expect, test } from 'vitest';
import { checkExpression } from '../../src/expression/index.js';
import { SCOPE, VALUE, type Given } from './harness.js';

type Evaluate = (text: string, given?: Given) => Promise<string | null>;
export type Case = [string, string | null | RegExp];

export function casesOn(evaluate: Evaluate) {
  return (title: string, given: Given, cases: Case[]) =>
    describe(title, () => {
      test.each(cases)('%s gives %s', async (text, expected) => {
        const result = await evaluate(text, given);
        if (expected instanceof RegExp) expect(result).toMatch(expected);
        else expect(result).toBe(expected);
      });
    });
}

/** Each case is an expression, the part of it that is marked, and the message. */
export function refuses(cases: [string, string, RegExp][]) {
  test.each(cases)('%s is refused at %s', (text, marked, message) => {
    const { errors } = checkExpression(text, SCOPE, VALUE);
    expect(errors.map(({ span }) => text.slice(span.from, span.to))).toEqual([marked]);
    expect(errors[0]!.message).toMatch(message);
  });
}
