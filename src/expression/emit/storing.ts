import { join, sql, type Sql } from '../../platform/sql.js';
import { columnType, type ValueType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import { typesOf, type ValueNode } from '../checked.js';
import { numberType, sqlType, typeOf } from '../types.js';
import type { Emitter } from './emitter.js';
import { emitFailure, shownText } from './failure.js';
import { derived, type Value } from './value.js';

interface Refusal {
  readonly when: Sql;
  readonly message: Sql;
}

export function emitStored(emitter: Emitter, node: ValueNode, target: ValueType): Sql {
  return sql`(${fitted(emitter, node, target)}::${columnType(target)})`;
}

function fitted(emitter: Emitter, node: ValueNode, target: ValueType): Sql {
  switch (target.type) {
    case 'string':
    case 'bigstring':
      return fitText(emitter, emitter.value(node, 'string'), target.length ?? null);
    case 'integer': {
      const type = numberType(...typesOf(node));
      return fitInteger(emitter, emitter.value(node, type === 'float' ? 'decimal' : type), target.precision ?? null);
    }
    case 'decimal':
      return fitDecimal(emitter, emitter.value(node, 'decimal'), target);
    default:
      return emitter.value(node, typeOf(target)).sql;
  }
}

function fitText(emitter: Emitter, value: Value, length: number | null): Sql {
  if (length === null) return value.sql;
  const text = emitter.share(value).sql;
  const message = sql`${shownText(text)} || ' has ' || length(${text}) || ${` characters, and the Length is ${length}`}`;
  return unless([{ when: sql`length(${text}) > ${length}`, message }], text, sql`text`);
}

function fitInteger(emitter: Emitter, value: Value, precision: number | null): Sql {
  if (value.type === 'integer' && precision === null) return value.sql;
  const number = emitter.share(value).sql;
  const [least, most] = precision === null ? [-(2n ** 63n), 2n ** 63n - 1n] : bounds(precision);
  const room = precision === null ? 'an Integer with no Precision' : `a Precision of ${precision}`;
  const tooLong = {
    when: sql`${number} not between ${least} and ${most}`,
    message: sql`${number}::text || ${` has too many digits for ${room}`}`,
  };
  if (value.type !== 'decimal') return unless([tooLong], number, sqlType(value.type));
  const fraction = {
    when: sql`${number} <> trunc(${number})`,
    message: sql`${number}::text || ' has a fraction, which an Integer cannot hold: use round or toInteger'`,
  };
  return unless([fraction, tooLong], sql`trunc(${number})`, sql`numeric`);
}

function bounds(digits: number): [bigint, bigint] {
  const most = 10n ** BigInt(digits) - 1n;
  return [-most, most];
}

function fitDecimal(emitter: Emitter, value: Value, target: ValueType): Sql {
  const { significantFigures: figures = null, decimalPlaces: places = null } = target;
  if (places === null) return figures === null ? value.sql : roundToFigures(emitter.share(value).sql, figures);
  const rounded = derived(sql`round(${value.sql}, ${places})`, 'decimal', value);
  if (figures === null) return rounded.sql;
  const number = emitter.share(rounded).sql;
  const room = `${counted(figures, 'Significant Figure')} with ${counted(places, 'Decimal Place')}`;
  const tooLong = {
    when: sql`abs(${number}) >= ${`1e${figures - places}`}::numeric`,
    message: sql`${number}::text || ${` has too many digits for ${room}`}`,
  };
  return unless([tooLong], number, sql`numeric`);
}

/** Digits are counted in the text, because a logarithm is slow, and inexact beside a power of ten. */
function roundToFigures(number: Sql, figures: number): Sql {
  const digits = sql`length(ltrim(translate(${number}::text, '-.', ''), '0'))`;
  return sql`round(${number}, scale(${number}) - greatest(${digits} - ${figures}, 0))`;
}

function unless(refusals: readonly Refusal[], result: Sql, type: Sql): Sql {
  const arms = refusals.map(({ when, message }) => sql`when ${when} then ${emitFailure(message, type)}`);
  return sql`case ${join(arms, sql` `)} else ${result} end`;
}
