import { sql, type Sql } from '../../platform/sql.js';
import { counted } from '../../platform/wording.js';
import type { Column } from '../model.js';
import { column } from '../storage/physical.js';

export interface Limit {
  readonly holds: Sql;
  /** Completes "a value that …". */
  readonly breach: string;
}

/** What PostgreSQL would store in an attribute's column, but the attribute cannot hold. */
export function limitsOf({ id, type, length, precision, significantFigures, decimalPlaces }: Column): Limit[] {
  const value = column(id);
  const limits: Limit[] = [];
  const add = (holds: Sql, breach: string): number => limits.push({ holds, breach });
  if (type === 'decimal' || type === 'float' || (type === 'integer' && precision))
    add(sql`${value} > '-Infinity'${cast(type)} and ${value} < 'Infinity'${cast(type)}`, 'is not a finite number');
  if (type === 'date' || type === 'datetime')
    add(sql`${value} >= '0001-01-01' and ${value} < '10000-01-01'`, 'is not in the years 1 to 9999');
  if (length) add(sql`char_length(${value}) <= ${length}`, `is longer than ${counted(length, 'character')}`);
  if (type === 'integer' && precision) {
    const fits = sql`abs(${value}) < 10::numeric ^ ${precision} and ${value} = trunc(${value}::numeric)`;
    add(fits, `is not a whole number of up to ${counted(precision, 'digit')}`);
  }
  if (type === 'decimal' && typeof decimalPlaces === 'number')
    add(sql`min_scale(${value}) <= ${decimalPlaces}`, `has more than ${counted(decimalPlaces, 'decimal place')}`);
  if (type === 'decimal' && significantFigures) {
    const places = decimalPlaces ?? sql`min_scale(${value})`;
    add(
      sql`abs(${value}) < 10::numeric ^ (${significantFigures} - ${places})`,
      `has more than ${counted(significantFigures, 'significant figure')}`,
    );
  }
  return limits;
}

function cast(type: Column['type']): Sql {
  return type === 'float' ? sql`::float8` : sql`::numeric`;
}
