import type { ValueType } from '../../platform/value-type.js';
import { counted } from '../../platform/wording.js';
import type { Conversion, Refusal, Spelling } from './conversion.js';
import { dateConversion } from './dates.js';
import { decimalConversion, floatConversion, integerConversion } from './numbers.js';

/** The one way from text to a value: inference, loading and typed literals all take it. Nothing is rounded or cut. */
export function conversion(valueType: ValueType, spelling: Spelling): Conversion {
  switch (valueType.type) {
    case 'string':
    case 'bigstring':
      return textConversion(valueType);
    case 'integer':
      return integerConversion(valueType, spelling);
    case 'decimal':
      return decimalConversion(valueType, spelling);
    case 'float':
      return floatConversion(spelling);
    case 'date':
    case 'datetime':
      return dateConversion(valueType.type, spelling);
    case 'trueFalse':
      return truthConversion(spelling);
  }
}

const HAS_NUL: Refusal = { reason: 'holds a NUL character, which text cannot store' };

function textConversion({ length }: ValueType): Conversion {
  return (text) => {
    if (text.includes('\0')) return HAS_NUL;
    if (length == null || text.length <= length || Array.from(text).length <= length) return text;
    return { reason: `is longer than ${counted(length, 'character')}` };
  };
}

const NOT_A_TRUTH: Refusal = { reason: 'is neither true nor false' };

function truthConversion({ cautious }: Spelling): Conversion {
  const trues = cautious ? ['true'] : ['true', 't', 'yes', 'y', '1'];
  const falses = cautious ? ['false'] : ['false', 'f', 'no', 'n', '0'];
  return (text) => {
    const word = text.trim().toLowerCase();
    if (trues.includes(word)) return 'true';
    return falses.includes(word) ? 'false' : NOT_A_TRUTH;
  };
}
