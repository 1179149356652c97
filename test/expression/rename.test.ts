import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attributeReference, checkExpression, renameInExpression, type Scope } from '../../src/expression/index.js';
import { SCOPE, VALUE } from './harness.js';

const [IN, MANY] = SCOPE.pipes;
const S = IN.attributes.find(({ name }) => name === 's')!;

test.each([
  ['IN.i +  many.n // in.i', 'src.i +  many.n // in.i'],
  ['"in.i" + in /* in */ [1].s + countElements(in)', '"in.i" + src /* in */ [1].s + countElements(src)'],
  ['many.in + in(1) + in.nope', 'many.in + in(1) + src.nope'],
  ['if(in.i in.j, (in.s + ', 'if(src.i src.j, (src.s + '],
  ['in.i # in.j AND in.s <> in.t', 'src.i # src.j AND src.s <> src.t'],
])('renaming a pipe in %s', (text, renamed) => {
  expect(renameInExpression(text, SCOPE, { pipeId: IN.id, name: 'src' })).toBe(renamed);
});

test.each([
  ['in.S + many.s + "s" /* in.s */', 'Code', 'in.Code + many.s + "s" /* in.s */'],
  ['in."s" + in[many.n[1]].s + in.1.s + in.s[1]', 'Code', 'in.Code + in[many.n[1]].Code + in.1.Code + in.Code[1]'],
  ['_this.s + s + _out.s', 'Código', '_this.Código + Código + _out.s'],
  ['in.s + s', 'a "b"', String.raw`in."a \"b\"" + _this."a \"b\""`],
  ['s', 'many', '_this.many'],
  ['s', 'true', '_this.true'],
  ['in.s', '1', 'in."1"'],
  ['round(in.s in.s, , in.s', 'x', 'round(in.x in.x, , in.x'],
  ['in.s AND in.s <> in.s', 'x', 'in.x AND in.x <> in.x'],
])('renaming an attribute in %s to %s', (text, name, renamed) => {
  expect(renameInExpression(text, SCOPE, { attributeId: S.id, name })).toBe(renamed);
});

test('_out is renamed, even where it names a later attribute', () => {
  const attributeId = SCOPE.out.later[0]!.id;
  expect(renameInExpression('_out.gross + _out.Net', SCOPE, { attributeId, name: 'T' })).toBe('_out.T + _out.Net');
});

test("a pipe's new name does not capture a bare attribute", () => {
  expect(renameInExpression('s + many.s', SCOPE, { pipeId: MANY.id, name: 'S' })).toBe('_this.s + S.s');
});

test('whatever an attribute is renamed to, the expression means the same', () => {
  const text = 'in.s + s + _this.s + in[1].s';
  const only = (name: string): Scope => ({ ...SCOPE, pipes: [{ ...IN, attributes: [{ ...S, name }] }, MANY] });
  const before = checkExpression(text, only('s'), VALUE);
  const names = fc.oneof(fc.string({ minLength: 1 }), fc.string({ minLength: 1, unit: 'grapheme' }));
  fc.assert(
    fc.property(names, (name) => {
      const renamed = renameInExpression(text, only('s'), { attributeId: S.id, name });
      expect(checkExpression(renamed, only(name), VALUE)).toEqual(before);
      expect(checkExpression(attributeReference('in', name), only(name), VALUE).errors).toEqual([]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
