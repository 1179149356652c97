import { testDatabase } from '../support/database.js';
import { casesOn, refuses } from './functions-cases.js';
import { evaluator } from './harness.js';

const gives = casesOn(evaluator((await testDatabase()).pool).evaluate);

gives('numbers', { in: { i: 0, f: -1.5 } }, [
  ['floor(in.f)', '-2'],
  ['ceil(-0.5)', '0'],
  ['ceil(in.d)', null],
  ['sqrt(16)', '4'],
  ['sqrt(in.f)', 'fails: -1.5 is negative, so it has no square root'],
  ['ln(0)', 'fails: 0 is not above zero, so it has no logarithm'],
  ['if(in.i, ln(0) + sqrt(-1) + exp(1000), 1)', '1'],
  ['exp(1000)', /^fails: 1000 is too large/],
  ['exp(-1000)', '0'],
  ['exp(_NULL)', null],
  ['random() == random()', 'false'],
]);

gives('reading numbers', { in: { s: '-12.50', t: '1.2.3', i: 7 } }, [
  ['toNumber(in.s)', '-12.50'],
  ['toNumber(" +.5 ")', '0.5'],
  ['toNumber("1.5E+3")', '1500'],
  ['toNumber(in.i)', '7'],
  ['toNumber(_NULL)', null],
  ['toNumber(in.t)', 'fails: "1.2.3" is not a number'],
  ['toNumber("1,250")', 'fails: "1,250" is not a number'],
  ['toNumber("")', 'fails: "" is not a number'],
  ['toFloat("Infinity")', 'fails: "Infinity" is not a number'],
  ['toFloat("1e999")', /^fails: overflow/],
  ['if(in.i < 0, toFloat("1e999") + toNumber("x" + "y"), 1)', '1'],
  ['tryToNumber("x" + "y")', null],
  ['tryToNumber("1e99999999")', null],
  ['tryToNumber(padLeft("", 200000, "9"))', null],
]);

gives('writing numbers', {}, [
  ['toString(1.50)', '1.50'],
  ['toString(-1234567.125, "#,##0.00")', '-1,234,567.13'],
  ['toString(999999999999.995, "#,##0.00")', '1,000,000,000,000.00'],
  ['toString(-0.001, "0.00")', '0.00'],
  ['toString(7, "0,000")', '0,007'],
  ['toString(12345, "00")', '12345'],
  ['toString(0.5, "#.##")', '0.5'],
  ['toString(0.5, "#.00")', '.50'],
  ['toString(0, "#,###")', '0'],
  ['toString(2, "0.0#")', '2.0'],
  ['toString(0.1256, "0.0%")', '12.6%'],
  ['toString(-5, "£0.00")', '-£5.00'],
  ['toString(-1500, "#,##0;(#,##0)")', '(1,500)'],
  [`toString(5, "'#'0 '%'")`, '#5 %'],
  ['toString(in.d, "0.00")', null],
]);

refuses([
  ['toString(1, "0.0.0")', '"0.0.0"', /not a number pattern/],
  ['toString(1, "0.00E0")', '"0.00E0"', /not a number pattern/],
  ['toString(1, "yyyy")', '"yyyy"', /not a number pattern/],
  ['toString(in.s, "0")', 'in.s', /either a number or a date/],
  ['toNumber(in.day)', 'in.day', /number or text/],
]);
