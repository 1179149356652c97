import { expect, test } from 'vitest';
import { evaluate } from '../../src/engine/analysis/evaluate.js';
import { testEngine } from '../support/engine.js';

const { context, models, pool } = await testEngine();
const model = await models.current(context);
const D = 'toDate("2026-03-01")';
const T = 'toDate("2026-03-01 10:30:00")';

/** Exact numbers are text in JSON. They are written here as numbers, and a Float as `{ float }`. */
function asJson(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asJson);
  if (typeof value === 'number') return String(value);
  return typeof value === 'object' && value !== null && 'float' in value ? value.float : value;
}

test.each<[string, unknown]>([
  // Variables
  ['$never', null],
  ['do($x = 1, $x + ($x = 5) + $x)', 11],
  ['do($x = "12", $x = toNumber($x), $x * 2)', 24],
  ['do($x = 1, if(false, $x = 2.5), $x)', 1],
  ['do($x = 1, if(true, $x = "a"), $x)', 'a'],
  ['do($x = 1, if(false, $x = "a"), $x + 1)', 2],
  ['do($x = 1, if(true, $x = "a"), $x * 2)', /"a" is text, not a number/],
  ['do($x = 1, if(true, $x = [1, 2]), $x)', [1, 2]],
  ['do(if(false, $x = 1, $y = $x), [$x, $y])', [null, null]],
  ['do(false && ($x = 1), true && ($y = 2), [$x, $y])', [null, 2]],
  ['do(ifNull(1, $x = 1), ifNull($y = _NULL, $z = 3), [$x, $z])', [null, 3]],
  ['do(if(false, $x = 1 / 0), $x)', null],
  ['do(round($n = $n + 1.5, $n = 0), abs($k = $k - 1), toInteger($k = $k - 1), [$n, $k])', [0, -2]],
  ['do($r = random(), $r == $r)', true],
  ['random() == random()', false],
  ['do($l = [1, 2], $l * 3)', /the list \[1, 2\] has 2 values/],
  ['do($l = [4], $l * 3)', 12],
  // Branches
  ['if(false, 1, "a")', 'a'],
  ['if(true, 1, "a") + 1', 2],
  ['if(false, 1, "a") + 1', 'a1'],
  ['if(true, 1, "a") == "a"', false],
  ['if(true, 1, "a") < "a"', /have no order/],
  ['if(false, [1, 2], 3)', 3],
  ['if(true, [1], ["a"])', [1]],
  ['switch([false, 1 / 0], [true, [1, 2]], stop("no"))', [1, 2]],
  ['switch([($n = $n + 1) > 1, "a"], [($n = $n + 1) > 1, $n], [($n = 9) > 1, "c"]) + $n', 4],
  [`switch(${Array.from({ length: 250 }, (_, n) => `[${n} == 249, $x = ${n}]`).join(', ')}) + $x`, 498],
  ['do(if(true, stop("first")), stop("second"))', /^first$/],
  ['do(toNumber("x"), 1)', /"x" is not a number/],
  ['do(if(false, 1 / 0), 1)', 1],
  ['_NULL * stop("reached")', /reached/],
  ['do(warning([1, "a"]), 1)', 1],
  // Loops
  ['forEach($n, [], $n)', []],
  ['forEach($n, _NULL, $n)', []],
  ['forEach($n, 7, $n)', [7]],
  ['forEach($n, 1..3, if($n == 2, break()), $n)', null],
  ['forEach($n, [1, _NULL], $n)', [1, null]],
  ['do($n = "before", forEach($n, 2..1, 0), $n)', 'before'],
  ['do($t = 1, forEach($n, 1..2, $t = $t / 2), $t)', 0.25],
  ['do($a = 0, $b = 1, forEach($n, 1..10, $c = $a + $b, $a = $b, $b = $c), $a)', 55],
  ['do($a = 1, $b = 2, forEach($n, 1..3, $c = $a, $a = $b, $b = $c), [$a, $b])', [2, 1]],
  ['do(forEach($n, 1..3, $a = $b, $b = $c, $c = $n + 0.5), $a)', 1.5],
  ['do(forEach($n, 1..3, $s = $s + $n + ";"), $s)', '1;2;3;'],
  ['do($t = 5, if(false, forEach($n, 1..3, $t = 1 / 0, $u = 1)), [$t, $u])', [5, null]],
  ['do($t = 5, if(true, forEach($n, 1..3, $t = $t + 1, $u = $n)), [$t, $u])', [8, 3]],
  ['forEach($a, 1..3, forEach($b, 1..$a, if($b == 2, continue()), $b))', [[1], [1], [1, 3]]],
  ['forEach($a, 1..2, forEach($b, 5..9, $a = $b, break()), $a)', [5, 5]],
  ['forEach($i, 1..2, forEach($i, 5..6, 0), $i)', [6, 6]],
  ['forEach($p, [["a", 1], ["b", 2]], $p[1] + $p[2])', ['a1', 'b2']],
  ['do(forEach($n, 1..4, if($n % 2 == 0, addElement($even, $n))), $even)', [2, 4]],
  ['do(forEach($n, 1..300000, if($n % 2 == 0, addElement($even, $n))), countElements($even))', 150000],
  ['do(forEach($n, 1..3, if($n == 3, stop("at " + $n))), 1)', /^at 3$/],
  ['forEach($n, 9000000000..9000000001, $n)', [9000000000, 9000000001]],
  [`forEach($n, 1..2, dateAdd(${D}, _DAY, $n))`, ['2026-03-02', '2026-03-03']],
  [`forEach($s, ["'$$;", "\\\\"], $s + "'$$")`, ["'$$;'$$", "\\'$$"]],
  ['forEach($z, [0], if(countElements(sort([$z])) > 1, 1 / $z))', [null]],
  [`${'forEach($n, 1..1, $t = $t + 0.5, '.repeat(40)}0${')[1]'.repeat(40)} + $t`, '20.0'],
  // Ranges
  ['5..1', []],
  ['_NULL..3', []],
  ['-1..1', [-1, 0, 1]],
  ['countElements(1..10000000)', 10000000],
  ['do($n = 10000001, sum(1..$n))', /1\.\.10000001 has more than 10,000,000/],
  ['if(false, sum(1..(9 * 9999999)), 1)', 1],
  // Lists
  [
    `[1, "a", true, _NULL, ${D}, ${T}, toFloat(1.5), []]`,
    [1, 'a', true, null, '2026-03-01', '2026-03-01T10:30:00+00:00', { float: 1.5 }, []],
  ],
  ['[[1, 2], [3, 4]][2][1] * 2', 6],
  ['countElements([1, [2, 3]][2])', 2],
  ['sum([[1, 2], "a"][1])', 3],
  ['sum([1, "a"])', /"a" is text, not a number/],
  ['[7, 8][[1.5, "a"][1]]', /"1.5" is not a whole number/],
  [`[${D}, 1][1] == ${T}`, true],
  [`"on " + [${D}, 1][1]`, 'on 20260301'],
  ['[[1, 2], 3][1] + 1', /has 2 values/],
  ['sort(["b", _NULL, "B", "a"])', ['B', 'a', 'b', null]],
  ['sort([10, "a", 9])', [9, 10, 'a']],
  ['max([[10, "a"][1], 9, _NULL])', 10],
  ['distinct([1, "1", _NULL, 1.0, _NULL])', [1, '1', null]],
  ['reverse(_NULL)', []],
  ['do($l = [1], addElement($l, 2.5), addElement($l, "x"), addElement($l, [3]), $l)', [1, 2.5, 'x', [3]]],
  ['do($l = [1], $copy = $l, setElement($l, 1, 9), [$l, $copy])', [[9], [1]]],
  ['do(setElement($l, 3, "c"), $l)', [null, null, 'c']],
  ['setElement([1], 0, 2)', /position from 1/],
  ['getElement([1], 2)', null],
  [
    '[listContains([1, _NULL], _NULL), listContains(_NULL, 1), listContains([1], "1"), listContains([2], 2.0)]',
    [2, 0, 0, 1],
  ],
  [`listContains([${T}], ${D})`, 1],
  [`listToString([1, _NULL, "a", ${D}], "-")`, '1--a-20260301'],
  ['included([1, _NULL, 2, 2], [2.0, _NULL])', [null, 2, 2]],
  ['excluded([1, _NULL], [2, _NULL])', [1]],
  ['excluded([1, _NULL], _NULL)', [1, null]],
  ['excluded(["a"], "a")', []],
  ['ifNull(excluded([1], [1]), [0])', [0]],
  ['[_user.name, _user.id, _user.groups]', ['cli', null, []]],
  ['_pipeName', /only in a Calculate/],
])('%s', async (text, expected) => {
  const [evaluation] = await evaluate(context, model, [text]);
  expect(evaluation).toEqual(
    expected instanceof RegExp ? { error: expect.stringMatching(expected) } : { value: asJson(expected) },
  );
});

test('each expression has fresh variables, survives the failure of another, and leaves no function behind', async () => {
  const texts = ['$x = 1', 'forEach($n, 0..1, 1 / $n)', '$x', 'forEach($n, 1..1, $n)'];
  expect(await evaluate(context, model, texts)).toEqual([
    { value: '1' },
    { error: 'division by zero' },
    { value: null },
    { value: ['1'] },
  ]);
  expect((await pool.query(`select from pg_proc where proname like 'loop\\_%'`)).rowCount).toBe(0);
});
