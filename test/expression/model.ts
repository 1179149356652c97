import fc from 'fast-check';

/** An exact fraction, whose denominator is positive. */
type Ratio = readonly [bigint, bigint];
export type Exact = Ratio | null;
export type Row = Record<'d' | 'e' | 'wide' | 'net', string | null> & { many: (string | null)[] };

/** An expression's text, and what the language says that it gives. */
export interface Modelled {
  text: string;
  run(row: Row): Exact;
}

export class DivisionByZero extends Error {}

const ZERO: Ratio = [0n, 1n];
const whole = (value: number | bigint | boolean): Ratio => [BigInt(value), 1n];
const holds = (value: Exact) => value !== null && value[0] !== 0n;
const plus = ([a, b]: Ratio, [c, d]: Ratio): Ratio => [a * d + c * b, b * d];
const minus = (a: Ratio, [c, d]: Ratio) => plus(a, [-c, d]);
const order = (a: Ratio, b: Ratio) => minus(a, b)[0];
const sign = (value: bigint) => (value < 0n ? -1n : 1n);

export function exact(text: string | null): Exact {
  if (text === null) return null;
  const [units, fraction = ''] = text.split('.');
  return [BigInt(units + fraction), 10n ** BigInt(fraction.length)];
}

export function same(a: Exact, b: Exact) {
  return a && b ? order(a, b) === 0n : a === b;
}

function round([a, b]: Ratio, places: bigint): Ratio {
  const scale = 10n ** places;
  return [(2n * a * scale + sign(a) * b) / (2n * b), scale];
}

function over([a, b]: Ratio, [c, d]: Ratio): Ratio {
  if (c === 0n) throw new DivisionByZero();
  return [a * d * sign(c), b * c * sign(c)];
}

function remainder(a: Ratio, b: Ratio) {
  const [top, bottom] = over(a, b);
  return minus(a, [(top / bottom) * b[0], b[1]]);
}

type Lazy = () => Exact;
type Rule = (a: Lazy, b: Lazy, c: Lazy) => Exact;

const both =
  (rule: (a: Exact, b: Exact) => Exact): Rule =>
  (a, b) =>
    rule(a(), b());
const strict = (rule: (a: Ratio, b: Ratio) => Ratio) => both((a, b) => a && b && rule(a, b));
const additive = (rule: typeof plus) => both((a, b) => (a ?? b) && rule(a ?? ZERO, b ?? ZERO));
const ordering = (rule: (difference: bigint) => boolean) => both((a, b) => whole(!!a && !!b && rule(order(a, b))));
const single =
  (rule: (a: Ratio) => Ratio): Rule =>
  (a) => {
    const value = a();
    return value && rule(value);
  };

function fold(values: Exact[], rule: (a: Ratio, b: Ratio) => Ratio) {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? known.reduce(rule) : null;
}

const larger = (a: Ratio, b: Ratio) => (order(a, b) > 0n ? a : b);
const smaller = (a: Ratio, b: Ratio) => (order(a, b) < 0n ? a : b);

/** A, B and C stand for operands. Every rule gives a Decimal or null, so any may stand inside any other. */
const RULES: Record<string, Rule> = {
  '(A + B)': additive(plus),
  '(A - B)': additive(minus),
  '(A - B + C)': (a, b, c) => additive(plus)(() => additive(minus)(a, b, c), c, c),
  '(A * B)': strict(([a, b], [c, d]) => [a * c, b * d]),
  '(A % B)': strict(remainder),
  'round(A / B, 6)': strict((a, b) => round(over(a, b), 6n)),
  'round(A, 1)': single((a) => round(a, 1n)),
  'toInteger(A)': single(([a, b]) => whole(a / b)),
  'abs(A)': single(([a, b]) => [a * sign(a), b]),
  '(-A)': single(([a, b]) => [-a, b]),
  '((A == B) * 1.0)': both((a, b) => whole(same(a, b))),
  '((A != B) * 1.0)': both((a, b) => whole(!same(a, b))),
  '((A < B) * 1.0)': ordering((difference) => difference < 0n),
  '((A >= B) * 1.0)': ordering((difference) => difference >= 0n),
  '((A && B) * 1.0)': (a, b) => whole(holds(a()) && holds(b())),
  '((A || !B) * 1.0)': (a, b) => whole(holds(a()) || !holds(b())),
  'if(A, B)': (a, b) => (holds(a()) ? b() : null),
  'if(A, B, C)': (a, b, c) => (holds(a()) ? b() : c()),
  'ifNull(A, B)': (a, b) => a() ?? b(),
  'ifNull(A, B, C)': (a, b, c) => (a() ? c() : b()),
  'sum([A, B, C])': (a, b, c) => fold([a(), b(), c()], plus),
  'max([A, B])': (a, b) => fold([a(), b()], larger),
  'min([A, B])': (a, b) => fold([a(), b()], smaller),
};

const amounts = (row: Row) => row.many.map(exact);

const LEAVES: Record<string, Modelled['run']> = {
  _NULL: () => null,
  'in.d': (row) => exact(row.d),
  'in.e': (row) => exact(row.e),
  'in.wide': (row) => exact(row.wide),
  '_out.Net': (row) => exact(row.net),
  'sum(many.amount)': (row) => fold(amounts(row), plus),
  'max(many.amount)': (row) => fold(amounts(row), larger),
  'last(many.amount)': (row) => amounts(row).at(-1) ?? null,
  'many[2].amount': (row) => amounts(row)[1] ?? null,
};

const decimal = fc.oneof(
  fc.constantFrom('0.0', '1.0', '2.5'),
  fc.integer({ min: -99999, max: 99999 }).map((cents) => (cents / 100).toFixed(2)),
);
const cell = fc.option(decimal, { freq: 4 });

export const rows: fc.Arbitrary<Row> = fc.record({
  d: cell,
  e: cell,
  net: cell,
  wide: fc.option(fc.bigInt(-(10n ** 25n), 10n ** 25n).map(String)),
  many: fc.array(cell, { maxLength: 3 }),
});

const leaves = fc.oneof(
  decimal.map((text): Modelled => ({ text, run: () => exact(text) })),
  { weight: 2, arbitrary: fc.constantFrom(...Object.entries(LEAVES).map(([text, run]) => ({ text, run }))) },
);

export function expressions(depth: number): fc.Arbitrary<Modelled> {
  if (depth === 0) return leaves;
  const operand = expressions(depth - 1);
  const applied = fc
    .tuple(fc.constantFrom(...Object.entries(RULES)), operand, operand, operand)
    .map(([[pattern, rule], A, B, C]): Modelled => ({
      text: pattern.replace(/\b[ABC]\b/g, (letter) => ({ A, B, C })[letter]!.text),
      run: (row) =>
        rule(
          () => A.run(row),
          () => B.run(row),
          () => C.run(row),
        ),
    }));
  return fc.oneof(leaves, { weight: 4, arbitrary: applied });
}
