import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkExpression } from '../../src/expression/index.js';
import { writeText } from '../../src/expression/parse/text-literal.js';
import { testDatabase } from '../support/database.js';
import { compile, evaluator, SCOPE, VALUE } from './harness.js';

const { evaluate } = evaluator((await testDatabase()).pool);
const RUNS = { seed: 20_260_331, numRuns: 150 };

const textOf = (units: string[], maxLength = 8) => fc.string({ unit: fc.constantFrom(...units), maxLength });
const text = textOf([...`abÉß😀 \\'$%_`]);
const small = fc.integer({ min: -2, max: 10 });
const instant = fc.date({ min: new Date('1100-01-01Z'), max: new Date('9800-01-01Z'), noInvalidDate: true });
const monthEnd = fc
  .tuple(fc.integer({ min: 1999, max: 2005 }), fc.nat(11), fc.integer({ min: 27, max: 32 }))
  .map(([year, month, day]) => new Date(Date.UTC(year, month, day)));
const time = fc.oneof(instant, monthEnd);

test('text functions agree with a model over code points', async () => {
  const property = fc.asyncProperty(text, textOf([...'ab😀%'], 2), small, small, async (s, t, i, j) => {
    const characters = [...s];
    const fill = [...t.repeat(10)].slice(0, Math.max(i - characters.length, 0)).join('');
    const model = {
      'substring(in.s, in.i, in.j)': characters.filter((_, at) => at + 1 >= i && at + 1 <= j).join(''),
      'left(in.s, in.i)': characters.filter((_, at) => at < i).join(''),
      'right(in.s, in.i)': characters.filter((_, at) => at >= characters.length - i).join(''),
      'padLeft(in.s, in.i, in.t)': fill + s,
      'padRight(in.s, in.i, in.t)': s + fill,
      'stringLength(in.s)': characters.length,
      'trim(in.s)': s.trim(),
      'toUpper(in.s)': s.toUpperCase(),
      'toLower(in.s)': s.toLowerCase(),
      'indexOf(in.s, in.t)': s.includes(t) ? [...s.slice(0, s.indexOf(t))].length + 1 : 0,
      'contains(in.s, in.t)': s.includes(t),
      'startsWith(in.s, in.t)': s.startsWith(t),
      'endsWith(in.s, in.t)': s.endsWith(t),
      'replace(in.s, in.t, "-")': t ? s.split(t).join('-') : s,
      'replaceAll("x", "x", in.s)': s.replaceAll('\\$', '$'),
    };
    expect(await evaluate(Object.keys(model).join(' + "|" + '), { in: { s, t, i, j } })).toBe(
      Object.values(model).join('|'),
    );
  });
  await fc.assert(property, RUNS);
});

const MONTHS: Record<string, number> = { _YEAR: 12, _QUARTER: 3, _MONTH: 1 };
const LENGTHS: Record<string, number> = { _WEEK: 6048e5, _DAY: 864e5, _HOUR: 36e5, _MINUTE: 6e4, _SECOND: 1e3 };
const unit = fc.constantFrom(...Object.keys({ ...MONTHS, ...LENGTHS }));
const monthOf = (date: Date) => date.getUTCFullYear() * 12 + date.getUTCMonth();
const intoMonth = (date: Date) => date.getTime() - Date.UTC(date.getUTCFullYear(), date.getUTCMonth());

function added(start: Date, name: string, n: number) {
  if (!MONTHS[name]) return new Date(start.getTime() + n * LENGTHS[name]!);
  const [year, month] = [start.getUTCFullYear(), start.getUTCMonth() + n * MONTHS[name]];
  const day = Math.min(start.getUTCDate(), new Date(Date.UTC(year, month + 1, 0)).getUTCDate());
  return new Date(Date.UTC(year, month, day) + (intoMonth(start) % 864e5));
}

function between(from: Date, to: Date, name: string): number {
  if (to < from) return -between(to, from, name);
  if (!MONTHS[name]) return Math.floor((to.getTime() - from.getTime()) / LENGTHS[name]!);
  return Math.floor((monthOf(to) - monthOf(from) - Number(intoMonth(to) < intoMonth(from))) / MONTHS[name]);
}

const ISO = `"yyyy-MM-dd'T'HH:mm:ss.SSSX"`;

test('date arithmetic agrees with a model', async () => {
  const property = fc.asyncProperty(
    time,
    time,
    unit,
    fc.integer({ min: -99, max: 99 }),
    fc.boolean(),
    async (a, b, name, i, isDay) => {
      const [from, to] = [a, b].map((date) => (isDay ? new Date(date.toISOString().slice(0, 10)) : date)) as [
        Date,
        Date,
      ];
      const given = { in: { time: from.toISOString(), day: from.toISOString().slice(0, 10), s: to.toISOString(), i } };
      const [start, end] = isDay ? ['in.day', 'toDate(in.s)'] : ['in.time', 'toDatetime(in.s)'];
      const result = await evaluate(
        `toString(dateAdd(${start}, ${name}, in.i), ${ISO}) + " " + dateDiff(${start}, ${end}, ${name})`,
        given,
      );
      expect(result).toBe(`${added(from, name, i).toISOString()} ${between(from, to, name)}`);
    },
  );
  await fc.assert(property, RUNS);
});

test('a date that is written in a pattern is read back', async () => {
  const day = fc.constantFrom(
    'yyyy-MM-dd',
    'yyyyMMdd',
    'dd/MM/yyyy',
    'M.d.yyyy',
    'EEE d MMM yyyy',
    "EEEE 'the' d MMMM, yyyy",
    'yyyyDDD',
  );
  const clock = fc.constantFrom('', ' HH:mm:ss', 'HHmmss', ' h:m:s a', "'T'HH:mm:ss.SSS Z");
  const property = fc.asyncProperty(time, day, clock, async (date, days, hours) => {
    const [value, pattern] = [hours ? 'dateTrunc(in.time, _SECOND)' : 'toDate(in.time)', writeText(days + hours)];
    const same = `toDate(toString(${value}, ${pattern}), ${pattern}) == ${value} && toDatetime(toString(${value})) == ${value}`;
    expect(await evaluate(same, { in: { time: date.toISOString() } })).toBe('true');
  });
  await fc.assert(property, RUNS);
});

test('a number is written as Intl writes it, and is read back', async () => {
  const amount = fc
    .tuple(fc.bigInt(-(10n ** 20n), 10n ** 20n), fc.nat(20))
    .map(([digits, scale]) => `${digits}e-${scale}`);
  const property = fc.asyncProperty(amount, fc.nat(3), fc.nat(2), async (d, least, more) => {
    const pattern = `#,##0${least + more ? '.' : ''}${'0'.repeat(least)}${'#'.repeat(more)}`;
    const options = { minimumFractionDigits: least, maximumFractionDigits: least + more };
    const written = new Intl.NumberFormat('en', options).format(d as never).replace(/^-(?=[0.]+$)/, '');
    const result = await evaluate(`toString(in.d, "${pattern}") + " " + (toNumber(toString(in.d)) == in.d)`, {
      in: { d },
    });
    expect(result).toBe(`${written} true`);
  });
  await fc.assert(property, RUNS);
});

test('any text is converted or is named in the failure, and the try forms never fail', async () => {
  const nearDate = fc
    .tuple(
      fc.constantFrom('2023', '2024', '0000', '20x4'),
      fc.nat(13),
      fc.nat(32),
      fc.constantFrom('', ' ', 'x', 'T10:61', ' 23:59'),
    )
    .map(([year, month, day, rest]) => `${year}-${`${month}`.padStart(2, '0')}-${`${day}`.padStart(2, '0')}${rest}`);
  const anyText = fc.oneof(textOf([...'0129-+. e_x:/٣', 'NaN', 'inf'], 6), nearDate, text);
  const property = fc.asyncProperty(anyText, async (s) => {
    const day = s.slice(0, 10);
    const isDate = /^(?!0000)\d{4}-\d\d-\d\d( | 23:59)?$/.test(s) && new Date(day).toJSON()?.startsWith(day);
    const isNumber = /^ *[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})? *$/.test(s);
    const models = [
      ['Number(in.s)', isNumber],
      ['Date(in.s)', isDate],
      ['Date(in.s, "yyyy-MM-dd")', isDate && !s.includes(':')],
    ] as const;
    for (const [call, isGood] of models) {
      const [strict, tried] = [
        await evaluate(`to${call}`, { in: { s } }),
        await evaluate(`tryTo${call}`, { in: { s } }),
      ];
      if (isGood) expect([strict, tried]).toEqual([tried, expect.stringMatching(/^-?\d/)]);
      else expect([strict, tried]).toEqual([expect.stringContaining(`fails: "${s}" is not a`), null]);
    }
  });
  await fc.assert(property, RUNS);
});

test('any pattern gives a located error, a value or a failure in plain words', async () => {
  const call = fc.oneof(
    textOf([...'a()[]{}|*+?^$\\.,:=1-db']).map((pattern) => `replaceAll(in.s, ${writeText(pattern)}, "-")`),
    textOf([...`yMdHhmsSaEXDQ'"\\/ .1`]).chain((pattern) =>
      fc.constantFrom(`tryToDate(in.s, ${writeText(pattern)})`, `toString(in.time, ${writeText(pattern)})`),
    ),
    textOf([...`#0,.;%'-x`]).map((pattern) => `toString(in.d, ${writeText(pattern)})`),
  );
  const property = fc.asyncProperty(call, async (expression) => {
    const [error] = checkExpression(expression, SCOPE, VALUE).errors;
    if (error) return void expect(expression[error.span.from]).toBe('"');
    const result = await evaluate(expression, { in: { s: '12', d: '-1.5', time: '2026-03-31Z' } });
    expect(result ?? '').not.toMatch(/^fails: (?!a regular expression)/);
  });
  await fc.assert(property, { ...RUNS, numRuns: 600 });
});

test.each([
  ['in.s', 'toUpper(#)'],
  ['in.s', 'padLeft(#, 5, "0")'],
  ['in.s', 'toString(toNumber(#), "0.00")'],
  ['in.s', 'toString(toDate(#))'],
  ['in.day', 'dateAdd(#, _MONTH, 1)'],
  ['in.f', 'exp(#)'],
])('the SQL for %s inside many of %s grows in step', (innermost, wrapper) => {
  const size = (depth: number) => {
    const { sql, defined } = compile(
      Array.from({ length: depth }).reduce<string>((inner) => wrapper.replace('#', inner), innermost),
    );
    return [sql, ...defined].reduce((sum, { text }) => sum + text.length, 0);
  };
  expect(size(20)).toBeLessThan(size(10) * 3);
});
