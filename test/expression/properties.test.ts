import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkExpression, renameInExpression, type Use } from '../../src/expression/index.js';
import { FUNCTIONS } from '../../src/expression/functions/table.js';
import { SCALAR_TYPES, storageType, type ScalarType } from '../../src/platform/value-type.js';
import { testDatabase } from '../support/database.js';
import { evaluator, SCOPE, VALUE } from './harness.js';
import { DivisionByZero, exact, expressions, rows, same } from './model.js';
import { programs, VARIABLES, type Memory } from './programs.js';

const { evaluate, typed } = evaluator((await testDatabase()).pool);

test('well-typed expressions agree with the exact model, and fail only where it does', async () => {
  await fc.assert(
    fc.asyncProperty(expressions(4), rows, async (expression, row) => {
      const { many, net, ...values } = row;
      const result = await evaluate(expression.text, { in: values, net, many: many.map((amount) => ({ amount })) });
      let expected;
      try {
        expected = expression.run(row);
      } catch (error) {
        if (!(error instanceof DivisionByZero)) throw error;
        // PostgreSQL may skip an operand that cannot change the result, such as one multiplied by a constant null.
        const maySkip = /_NULL|_out|if\(/.test(expression.text) && !result?.startsWith('fails');
        if (!maySkip) expect(result).toBe('fails: division by zero');
        return;
      }
      expect(result ?? '').not.toMatch(/^fails/);
      expect(same(exact(result), expected), `${expression.text} gave ${result}`).toBe(true);
    }),
    { seed: 2, numRuns: 800 },
  );
});

test('variables, branches and loops agree with the exact model', async () => {
  const input = fc.option(fc.bigInt(0n, 5n));
  await fc.assert(
    fc.asyncProperty(programs(3), programs(3), input, input, async (first, second, i, j) => {
      const memory: Memory = { 'in.i': i, 'in.j': j };
      const expected = [first.run(memory), second.run(memory), ...VARIABLES.map((name) => memory[name])];
      const text = `listToString([${[first.text, second.text, ...VARIABLES].join(', ')}])`;
      expect(await evaluate(text, { in: { i: i?.toString() ?? null, j: j?.toString() ?? null } }), text).toBe(
        expected.join(),
      );
    }),
    { seed: 6, numRuns: 500 },
  );
});

const NAMES = [
  ...SCOPE.pipes.flatMap((pipe) => [pipe.name, ...pipe.attributes.map(({ name }) => `${pipe.name}."${name}"`)]),
  ...['_NULL', 'true', '_count', '_key[1]', '_out.Net', '_this', '[]', '0', '2', '-1.5', '"7"'],
  ...['$x', '$y', '(1..2)', '[1, "a"]', '[[in.day], in.f]', '_user.groups'],
];
const OPERATORS = ['+', '-', '*', '/', '%', '^', '==', '!=', '<', '>=', '&&', '||'];

/** Grammatical, with no regard for types. */
const { any: grammatical } = fc.letrec<{ any: string }>((tie) => ({
  any: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    { weight: 4, arbitrary: fc.constantFrom(...NAMES) },
    fc.tuple(tie('any'), fc.constantFrom(...OPERATORS), tie('any')).map((parts) => `(${parts.join(' ')})`),
    fc.tuple(fc.constantFrom('-', '!'), tie('any')).map((parts) => parts.join('')),
    fc.tuple(tie('any'), tie('any')).map(([list, position]) => `${list}[${position}]`),
    fc.tuple(tie('any'), tie('any')).map(([first, second]) => `do($x = ${first}, if(in.i, $x = ${second}), $x)`),
    fc.tuple(tie('any'), tie('any')).map(([list, step]) => `forEach($y, ${list}, $x = ${step})`),
    fc.array(tie('any'), { maxLength: 2 }).map((items) => `[${items.join(', ')}]`),
    {
      weight: 4,
      arbitrary: fc
        .constantFrom(...FUNCTIONS.flatMap(({ name, forms }) => forms.map(({ length }) => ({ name, length }))))
        .chain(({ name, length }) =>
          fc.array(tie('any'), { minLength: length, maxLength: length }).map((args) => `${name}(${args.join(', ')})`),
        ),
    },
  ),
}));

test('whatever the checker accepts is SQL of the promised type', async () => {
  const types = Object.keys(SCALAR_TYPES) as ScalarType[];
  const uses: Use[] = [VALUE, { as: 'condition' }, ...types.map((type): Use => ({ as: 'attribute', type: { type } }))];
  const given = { in: { i: 2, d: '2.5', f: 1.5, s: '3', day: '2026-03-01' }, many: [{ n: 1, s: 'x', b: true }] };
  let accepted = 0;
  for (const text of new Set(fc.sample(grammatical, { seed: 3, numRuns: 1500 }))) {
    for (const use of uses) {
      const { expression } = checkExpression(text, SCOPE, use);
      if (!expression) continue;
      accepted++;
      const { type } = await typed(text, given, use).catch((error) => expect.unreachable(`${text}: ${error}`));
      if (type === null || expression.type === 'null' || (use === VALUE && expression.type === 'integer')) continue;
      expect(type.replace('timestamp with time zone', 'timestamptz'), text).toBe(
        storageType({ type: expression.type }).text,
      );
    }
  }
  expect(accepted).toBeGreaterThan(1000);
});

test('any text gives an expression or located errors', () => {
  const pieces = [
    ...NAMES,
    ...OPERATORS,
    ...'()[],.="\'\\ $!#😀',
    '..',
    '/*',
    '*/',
    '//',
    '\n',
    'if(',
    'sum(',
    '$x',
    's',
  ];
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 }));
  fc.assert(
    fc.property(texts, (text) => {
      const { expression, errors } = checkExpression(text, SCOPE, VALUE);
      expect(expression === null).toBe(errors.length > 0);
      for (const { span } of errors)
        expect(0 <= span.from && span.from <= span.to && span.to <= text.length).toBe(true);
      expect(renameInExpression(text, SCOPE, { pipeId: 1, name: 'in' })).toBe(text);
    }),
    { seed: 4, numRuns: 5000 },
  );
});

test('text stays text', async () => {
  const awkward = fc.constantFrom("'", '"', '\\', '$$', '$1', '--', '/*', ';', '\n', '%', 'E', ')', ' ', '😀');
  const texts = fc.oneof(fc.string({ unit: awkward }), fc.string({ unit: 'grapheme' }));
  await fc.assert(
    fc.asyncProperty(texts, async (text) => {
      const literal = `"${text.replace(/["\\]/g, '\\$&')}"`;
      expect(await evaluate(`if(${literal} == in.s, ${literal} + "")`, { in: { s: text } })).toBe(text);
    }),
    { seed: 5, numRuns: 200 },
  );
});
