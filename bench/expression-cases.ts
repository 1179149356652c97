import type { ScalarType } from '../src/platform/value-type.js';

export interface ExpressionCase {
  readonly name: string;
  /** Of the attribute that holds the result. */
  readonly type: ScalarType;
  readonly expression: string;
  /** The same, written by hand. */
  readonly sql: string;
  /** The most that the expression may take, as a multiple of the SQL's time. */
  readonly target: number;
}

export const EXPRESSION_CASES: ExpressionCase[] = [
  {
    name: 'Arithmetic',
    type: 'decimal',
    expression: 'round(in.Qty * in.Price * 1.2 - 5, 2)',
    sql: 'round(qty * price * 1.2 - 5, 2)',
    target: 1.2,
  },
  {
    name: 'Arithmetic with a branch',
    type: 'decimal',
    expression: 'if(in.Qty * in.Price > 1000, in.Qty * in.Price * 0.95, in.Qty * in.Price)',
    sql: 'case when qty * price > 1000 then qty * price * 0.95 else qty * price end',
    target: 1.2,
  },
  {
    name: 'Text: cut, pad and join',
    type: 'string',
    expression: 'left(in.Account, 3) + "-" + padLeft(in.Code, 12, "0") + "-" + substring(in.Invoice, 2, 6)',
    sql: `left(account, 3) || '-' || lpad(code, 12, '0') || '-' || substr(invoice, 2, 5)`,
    target: 1.2,
  },
  {
    name: 'Text: clean',
    type: 'string',
    expression: 'replace(toUpper(trim(in.Note)), " ", "_")',
    sql: `replace(upper(btrim(note) collate "und-x-icu"), ' ', '_')`,
    target: 1.2,
  },
  {
    name: 'Text: regular expression',
    type: 'string',
    expression: 'extract(in.Invoice, "([0-9]+)")',
    sql: `substring(invoice from '([0-9]+)')`,
    target: 1.2,
  },
  {
    name: 'Dates: end of month',
    type: 'date',
    expression: 'dateAdd(dateAdd(dateTrunc(in.Day, _MONTH), _MONTH, 1), _DAY, -1)',
    sql: `(date_trunc('month', day::timestamp) + interval '1 month')::date - 1`,
    target: 1.2,
  },
  {
    name: 'Dates: days overdue',
    type: 'integer',
    expression: 'dateDiff(dateAdd(in.Day, _DAY, 30), toDate("2027-01-01"), _DAY)',
    sql: `(date '2027-01-01' - (day + 30))::bigint`,
    target: 1.2,
  },
  {
    name: 'Dates: as text',
    type: 'string',
    expression: 'toString(in.Day, "dd/MM/yyyy")',
    sql: `to_char(day::timestamp, 'DD/MM/YYYY')`,
    target: 1.2,
  },
  { name: 'toNumber', type: 'decimal', expression: 'toNumber(in.NumberText)', sql: 'numbertext::numeric', target: 2 },
  { name: 'toDate', type: 'date', expression: 'toDate(in.DateText)', sql: 'datetext::date', target: 2 },
];
