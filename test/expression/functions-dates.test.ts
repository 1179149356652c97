import { expect, test } from 'vitest';
import { testDatabase } from '../support/database.js';
import { casesOn, refuses } from './functions-cases.js';
import { compile, evaluator } from './harness.js';

const { pool } = await testDatabase();
const gives = casesOn(evaluator(pool).evaluate);
const YEAR = new Date().getUTCFullYear();

gives('date arithmetic', { in: { day: '2024-02-29', time: '2026-01-04 17:05:09.75Z', i: 0 } }, [
  ['dateAdd(in.day, _YEAR, 1)', '2025-02-28'],
  ['dateAdd(in.day, _quarter, -1)', '2023-11-29'],
  ['dateAdd(in.day, _WEEK, 1)', '2024-03-07'],
  ['dateAdd(in.day, _HOUR, 24)', '2024-03-01 00:00:00+00'],
  ['dateAdd(in.time, _DAY, -4)', '2025-12-31 17:05:09.75+00'],
  ['dateAdd(in.day, _YEAR, 7975)', '9999-02-28'],
  ['dateAdd(in.day, _YEAR, 7976)', /^fails: overflow: 2024-02-29 plus 7976 of _YEAR/],
  ['dateAdd(in.day, _DAY, -4000000)', /^fails: overflow/],
  ['dateAdd(in.day, _SECOND, 99999999999999999999999)', /^fails: overflow/],
  ['dateAdd(in.day, _DAY, 99999999999)', /^fails: overflow/],
  ['if(in.i, dateAdd(in.day, _DAY, 99999999999))', null],
  ['dateAdd(in.day, _DAY, in.j)', null],
  ['dateAdd(_NULL, _DAY, 1)', null],
  ['dateDiff(in.day, toDate("2025-02-28"), _YEAR)', '0'],
  ['dateDiff(in.time, in.day, _MONTH)', '-22'],
  ['dateDiff(in.day, toDate("2024-02-16"), _WEEK)', '-1'],
  ['dateDiff(toDate("2026-01-04"), in.time)', '61509750'],
  ['dateDiff(in.time, toDate("2026-01-05"), _DAY)', '0'],
  ['dateDiff(in.day, _NULL, _DAY)', null],
  ['datePart(in.time, _DAY_OF_WEEK)', '7'],
  ['datePart(in.time, _WEEK)', '1'],
  ['datePart(in.time, _SECOND)', '9'],
  ['datePart(in.day, _HOUR)', '0'],
  ['dateTrunc(in.day, _WEEK)', '2024-02-26'],
  ['dateTrunc(in.time, _YEAR)', '2026-01-01 00:00:00+00'],
  ['dateTrunc(in.time, _MINUTE)', '2026-01-04 17:05:00+00'],
]);

gives('reading dates', { in: { s: '2026-03-31T23:30:00-05:00', t: '31/04/2026', i: 20260331 } }, [
  ['toDate(in.s)', '2026-04-01'],
  ['toDatetime(in.s)', '2026-04-01 04:30:00+00'],
  ['toDate(in.i)', '2026-03-31'],
  ['toDate(" 2024-02-29 ")', '2024-02-29'],
  ['toDate("20260331.170509")', '2026-03-31 17:05:09+00'],
  ['toDate("20260331T1705+01")', '2026-03-31 16:05:00+00'],
  ['toDate("2026-03-31 17:05:09,5Z")', '2026-03-31 17:05:09.5+00'],
  ['toDate("2026-03-31T23:59:59.9999999")', '2026-03-31 23:59:59.999999+00'],
  ['toDate(toDatetime(in.s))', '2026-04-01'],
  ['toDate(_NULL, "yyyy")', null],
  ['toDate(in.t, "dd/MM/yyyy")', 'fails: "31/04/2026" is not a real date written as dd/MM/yyyy'],
  ['toDate("today")', /^fails: "today" is not a real date/],
  ['if(in.i < 0, toDate("never"))', null],
  ['tryToDate("0000-01-01")', null],
  ['tryToDate("2026-01-01 24:00")', null],
  ['tryToDate("1900-02-29", "yyyy-MM-dd")', null],
  ['tryToDate("01/02/26", "dd/MM/yyyy")', null],
  ['tryToDate("01/02/2026x", "dd/MM/yyyy")', null],
  ['tryToDate("2026131", "yyyyMMdd")', null],
  [`toDate("1/2/${`${YEAR + 19}`.slice(2)}", "dd/MM/yy")`, `${YEAR + 19}-02-01`],
  [`toDate("1/2/${`${YEAR - 80}`.slice(2)}", "d/M/yy")`, `${YEAR - 80}-02-01`],
  ['toDate("sept 2026", "MMM yyyy")', '2026-09-01'],
  ['toDate("Tuesday, 31 March 2026", "EEEE, d MMMM yyyy")', '2026-03-31'],
  ['tryToDate("Mon 31 Mar 2026", "EEE d MMM yyyy")', null],
  ['toDate("2026-03-31 12:05 am", "yyyy-MM-dd h:mm a")', '2026-03-31 00:05:00+00'],
  [`toDate("2026-03-31T17:05:09.120-01:30", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX")`, '2026-03-31 18:35:09.12+00'],
  ['toDate("2024366", "yyyyDDD")', '2024-12-31'],
  ['tryToDate("2026366", "yyyyDDD")', null],
]);

gives('writing dates', { in: { day: '2026-05-04', time: '2026-01-04 07:05:09.75Z' } }, [
  ['toString(in.time)', '20260104.070509'],
  ['toString(in.day, "EEE d/M/yy HH:mm")', 'Mon 4/5/26 00:00'],
  [`toString(in.time, "h:mm a 'o''clock, \\"Day\\"' ''")`, `7:05 AM o'clock, "Day" '`],
  ['toString(in.time, "yyyyMMddHHmmssSSS XXX Z")', '20260104070509750 Z +0000'],
  [`toString(in.day, "'Q'Q YYYY-'W'ww")`, 'Q2 2026-W19'],
  ['toString(_NULL, "yyyy")', null],
]);

refuses([
  ['dateAdd(in.day, _MONHT, 1)', '_MONHT', /Did you mean "_MONTH"/],
  ['dateAdd(in.day, _DAY_OF_WEEK, 1)', '_DAY_OF_WEEK', /needs a unit/],
  ['dateTrunc(in.s, _DAY)', 'in.s', /Use toDate/],
  ['_DAY + 1', '_DAY', /only as the unit/],
  ['toDate(in.s, "dd/mm/yyyy")', '"dd/mm/yyyy"', /MM for the month/],
  ['toDate(in.s, "YYYY-MM-dd")', '"YYYY-MM-dd"', /yyyy for the year/],
  ['toDate(in.s, "yyyy-MM-dd hh:mm")', '"yyyy-MM-dd hh:mm"', /HH for hours/],
  ['toDate(in.s, "dd/MM")', '"dd/MM"', /needs a year/],
  ['toString(in.day, "yyyy-MM-DD")', '"yyyy-MM-DD"', /dd for the day/],
  ['toString(in.day, "yyyyTHH")', '"yyyyTHH"', /T has no meaning/],
  ['toString(in.day, "0.00")', '"0.00"', /not a date pattern/],
]);

test('now and today are the start of the run, and outside one the start of the transaction', async () => {
  const query = `select ${compile('"" + now() + " " + today()').sql.text} as time, to_char(now(), 'YYYYMMDD.HH24MISS YYYYMMDD') as clock`;
  const client = await pool.connect();
  try {
    await client.query(`begin; set local millrace.started_at = '2001-02-03T04:05:06Z'`);
    expect((await client.query(query)).rows[0].time).toBe('20010203.040506 20010203');
    await client.query('commit');
    const { time, clock } = (await client.query(query)).rows[0];
    expect(time).toBe(clock);
  } finally {
    client.release();
  }
});
