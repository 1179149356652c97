import { testDatabase } from '../support/database.js';
import { casesOn, refuses } from './functions-cases.js';
import { evaluator } from './harness.js';

const gives = casesOn(evaluator((await testDatabase()).pool).evaluate);
const raw = String.raw;

gives('logic', { in: { i: 0 } }, [
  ['eq(_NULL, in.j)', 'true'],
  ['ne("", _NULL)', 'true'],
  ['ge(in.j, in.j)', 'false'],
  ['NOT(in.i)', 'true'],
  ['and(true, in.i, 1 / in.i)', 'false'],
  ['or(false, _NULL, 1, 1 / 0)', 'true'],
]);

gives('parts of text', { in: { s: 'né😀x', i: 2, d: '1.5' } }, [
  ['substring(in.s, in.i, 3)', 'é😀'],
  ['substring(in.s, -5, 1)', 'n'],
  ['substring(in.s, 3, 1)', ''],
  ['substring(in.s, 2, 99999999999999999999)', 'é😀x'],
  ['substring(in.s, 1, in.j)', null],
  ['substring(in.s, in.j)', null],
  ['left(in.s, -1)', ''],
  ['left(in.s, 4 / 2)', 'né'],
  ['left(in.s, in.d)', /^fails: 1.5 is not a whole number/],
  ['right(in.s, 2)', '😀x'],
  ['right(in.s, _NULL)', null],
  ['stringLength(in.t)', '0'],
  ['trim("\\t\u00a0 a  b\\n")', 'a  b'],
  ['toUpper("straße " + in.s)', 'STRASSE NÉ😀X'],
  ['toLower("ΟΔΟΣ") < "Z"', 'false'],
  ['toUpper(in.t)', null],
  ['padLeft(in.s, 2, "0")', 'né😀x'],
  ['padRight(in.i, 4, "ab")', '2aba'],
  ['padLeft("a", 3, "")', 'a'],
  ['padLeft("a", 3, _NULL)', null],
  ['padLeft("a", in.j, "0")', null],
  ['padLeft("a", 1000000000, "0")', /^fails: text cannot be padded to 1000000000 characters/],
  ['if(in.i > 2, padLeft("a", 1000000000, "0"), "safe")', 'safe'],
  ['hash("")', 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'],
  ['hash(in.t)', null],
]);

gives('searching', { in: { s: 'café crème', t: raw`$1\n$7` } }, [
  ['indexOf(in.s, "cr")', '6'],
  ['indexOf(in.s, _NULL)', null],
  ['contains(in.s, "_")', 'false'],
  ['endsWith(in.s, "")', 'true'],
  ['startsWith(_NULL, "a")', null],
  ['replace(in.s, "", "x")', 'café crème'],
  [raw`matches(in.s, "\w+ \w+")`, 'true'],
  ['matches("ab", "a|b")', 'false'],
  ['matches("CAFÉ", "(?i)café")', 'true'],
  [raw`matches("a\nb", "(?n)a")`, 'false'],
  ['matches("ab", "(?x) a b # letters (two")', 'true'],
  [raw`matches("](", "[]][(]")`, 'true'],
  ['matches("a{", "[[:alpha:]]{")', 'true'],
  ['matches(in.s, _NULL)', null],
  [raw`replaceAll(in.s, "\bcaf\b", "x")`, 'café crème'],
  [raw`replaceAll(in.s, "\b\w", "[$0]")`, '[c]afé [c]rème'],
  [raw`replaceAll("a\\b", "\\\\b", "-")`, 'a-'],
  [raw`replaceAll("a", "(a)", "\\1 \\& \$1 $ $1$1")`, raw`\1 \& $1 $ aa`],
  ['replaceFirst(in.s, "(c)", in.t)', raw`c\n$7afé crème`],
  ['replaceAll(in.s, "c", _NULL)', null],
  [raw`extract(in.s, "\w+$")`, 'crème'],
  ['extract(in.s, "(z)")', null],
  ['toUpper(extract(in.s, "(?:c)(a)(f)")) == "A"', 'true'],
  ['matches(in.s, "[z-a]")', /^fails: a regular expression is not valid/],
]);

gives('splitting', { in: { s: 'a|b||', t: '12;x' } }, [
  ['listToString(split(in.s, "|"), "/")', 'a/b//'],
  ['countElements(split("", "|"))', '0'],
  ['countElements(split(in.s, _NULL))', '0'],
  ['split(in.s, "")[1]', 'a|b||'],
  ['sum(forEach($piece, split(in.t, ";"), tryToNumber($piece)))', '12'],
]);

gives('a value of any type', {}, [
  ['toNumber(["1.5", 2][1]) + toNumber(["1.5", 2][2])', '3.5'],
  ['tryToNumber(["x", 2][1])', null],
  ['toUpper(["x", 2][1]) + left("abc", ["x", 2][2])', 'Xab'],
  ['toString(["x", 2][2], "0.0")', '2.0'],
  ['toString([1, toDate("2026-03-31 17:05")][2], "d MMM HH:mm")', '31 Mar 17:05'],
  ['toDate([1, "2026-03-31"][2])', '2026-03-31'],
  ['datePart([1, toDate("2026-03-31")][2], _DAY)', '31'],
]);

gives('JSON', { in: { s: '{"a": [{"b c": 1.10}, null], "t": "é\\n", "x.y": true}', t: '{"a": nope}', i: 0 } }, [
  ['jsonValue(in.s, "a[" + in.i + "].b c")', '1.10'],
  ['jsonValue(in.s, "$.t")', 'é\n'],
  [`jsonValue(in.s, "$['x.y']")`, 'true'],
  ['jsonValue(in.s, "$.a[1]")', null],
  ['jsonValue(in.s, "$.none.deeper")', null],
  ['jsonValue("[5]", "$")', '[5]'],
  ['jsonValue(_NULL, "a")', null],
  ['jsonValue(in.t, "a")', /^fails: .*nope.* is not valid JSON/],
  ['jsonValue(in.s, in.t)', /^fails: .* is not a path/],
  ['if(in.i, jsonValue("{", "a"), "safe")', 'safe'],
]);

refuses([
  ['matches(in.s, in.t)', 'in.t', /written out/],
  ['matches(in.s, "a)|(b")', '"a)|(b"', /has no \( before/],
  ['extract(in.s, "(a")', '"(a"', /not closed/],
  ['extract(in.s, "[a")', '"[a"', /not closed/],
  ['matches(in.s, "*.csv")', '"*.csv"', /nothing to repeat/],
  ['matches(in.s, "a{300}")', '"a{300}"', /at most 255/],
  [raw`matches(in.s, "\p{L}")`, raw`"\p{L}"`, /no meaning/],
  ['matches(in.s, "(?<n>a)")', '"(?<n>a)"', /cannot start/],
  ['replaceAll(in.s, "(a)", "$2")', '"$2"', /has 1 group/],
  ['jsonValue(in.s, "$..a")', '"$..a"', /not a path/],
  ['left(in.s, "2")', '"2"', /needs a number/],
  ['and(true)', 'and(true)', /cannot take 1 argument/],
]);
