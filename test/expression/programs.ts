import fc from 'fast-check';

/** A whole number or null, exactly. */
type Whole = bigint | null;
export type Memory = Record<string, Whole>;

/** An expression with variables, branches and loops, and what the language says that it does. */
export interface Program {
  text: string;
  run(memory: Memory): Whole;
}

class Jump extends Error {}

export const VARIABLES = ['$a', '$b', '$c', '$i'];

type Lazy = () => Whole;
type Rule = (a: Lazy, b: Lazy, c: Lazy, memory: Memory, name: string) => Whole;

const add = (a: Whole, b: Whole) => (a === null && b === null ? null : (a ?? 0n) + (b ?? 0n));
const total = (values: Whole[]) => values.reduce(add, null);

function loop(values: Whole[], memory: Memory, name: string, pass: Lazy) {
  const results: Whole[] = [];
  for (const value of values) {
    memory[name] = value;
    try {
      results.push(pass());
    } catch (jump) {
      if (!(jump instanceof Jump)) throw jump;
      if (jump.message === 'break') return [];
    }
  }
  return results;
}

function upTo(last: Whole) {
  return Array.from({ length: Number((last ?? 0n) % 4n) }, (_, index) => BigInt(index + 1));
}

/** A, B and C stand for operands and V for a variable. Those in `inside` are computed within a loop. */
const RULES: { text: string; rule: Rule; inside?: string }[] = [
  { text: '(V = A)', rule: (a, _b, _c, memory, name) => (memory[name] = a()) },
  { text: '(V = V + A)', rule: (a, _b, _c, memory, name) => (memory[name] = add(memory[name] ?? null, a())) },
  { text: '(A + B)', rule: (a, b) => add(a(), b()) },
  { text: 'do(A, B, C)', rule: (a, b, c) => [a(), b(), c()][2]! },
  { text: 'if(A, B)', rule: (a, b) => (a() ? b() : null) },
  { text: 'if(A > 2, B, C)', rule: (a, b, c) => ((a() ?? 0n) > 2n ? b() : c()) },
  { text: 'ifNull(A, B)', rule: (a, b) => a() ?? b() },
  { text: 'ifNull(A, B, C)', rule: (a, b, c) => (a() === null ? b() : c()) },
  { text: 'switch([A, 1], [B, C])', rule: (a, b, c) => (a() ? 1n : b() ? c() : null) },
  { text: '((A && B || C) + 0)', rule: (a, b, c) => ((a() && b()) || c() ? 1n : 0n) },
  { text: 'sum(reverse([A, B]))', rule: (a, b) => total([a(), b()]) },
  { text: 'toInteger([A, "x", [B]][1])', rule: (a, b) => [a(), b()][0]! },
  {
    text: 'sum(forEach(V, [A, 3], B, C))',
    inside: 'BC',
    rule: (a, b, c, memory, name) => total(loop([a(), 3n], memory, name, () => (b(), c()))),
  },
  {
    text: 'do(forEach(V, 1..(A % 4), B), C)',
    inside: 'B',
    rule: (a, b, c, memory, name) => (loop(upTo(a()), memory, name, b), c()),
  },
];

const LEAVES: Program[] = [
  { text: '_NULL', run: () => null },
  ...[0n, 1n, 3n].map((value) => ({ text: `${value}`, run: () => value })),
  ...[...VARIABLES, 'in.i', 'in.j'].map((name) => ({ text: name, run: (memory: Memory) => memory[name] ?? null })),
];

const JUMPS = ['break', 'continue'].map((to): Program => ({
  text: `${to}()`,
  run: () => {
    throw new Jump(to);
  },
}));

const known = new Map<string, fc.Arbitrary<Program>>();

export function programs(depth: number, inLoop = false): fc.Arbitrary<Program> {
  const leaves = fc.constantFrom(...LEAVES, ...(inLoop ? JUMPS : []));
  if (depth === 0) return leaves;
  const key = `${depth} ${inLoop}`;
  const applied = ({ text, rule, inside = '' }: (typeof RULES)[number]) => {
    const operand = (letter: string) => programs(depth - 1, inLoop || inside.includes(letter));
    return fc
      .tuple(operand('A'), operand('B'), operand('C'), fc.constantFrom(...VARIABLES))
      .map(([A, B, C, V]): Program => ({
        text: text.replace(/\b[ABCV]\b/g, (letter) => ({ A: A.text, B: B.text, C: C.text, V })[letter]!),
        run: (memory) =>
          rule(
            () => A.run(memory),
            () => B.run(memory),
            () => C.run(memory),
            memory,
            V,
          ),
      }));
  };
  if (!known.has(key)) known.set(key, fc.oneof({ weight: 2, arbitrary: leaves }, ...RULES.map(applied)));
  return known.get(key)!;
}
