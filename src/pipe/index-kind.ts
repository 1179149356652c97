import { z } from 'zod';
import type { IndexKey } from '../engine/model.js';
import { UserError } from '../platform/user-error.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import {
  attributeId,
  attributeIds,
  attributeName,
  attributeOptions,
  editList,
  unlessEmpty,
} from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';

type Pair = [attribute: string, expression: string];

/** A map in the model file. A form posts pairs, since its rows may be blank or repeat an attribute. */
type Written = Record<string, string> | Pair[];

function pairsOf(written: Written = []): Pair[] {
  return Array.isArray(written) ? written : Object.entries(written);
}

export const indexKind: FieldKind<IndexKey[], Written> = {
  widget: 'rows',
  takes: 'a map from attribute names to expressions',
  schema: z.union([z.array(z.tuple([TEXT, TEXT])), z.record(z.string(), TEXT)], {
    error: 'must give each attribute with the expression that it must equal, such as { Code: in.Code }.',
  }),
  resolve: (written, references) =>
    pairsOf(written).map(([name, expression], position, pairs) => {
      const key = { attributeId: attributeId(references, name), expression };
      if (expression.trim() === '') throw new UserError(`Give the expression that ${name} must equal.`);
      if (pairs.findIndex(([other]) => other === name) < position) throw new UserError(`${name} is listed twice.`);
      return key;
    }),
  write: (keys, references) =>
    Object.fromEntries(keys.map((key) => [attributeName(references, key.attributeId), key.expression])),
  fromForm: (form, key) => {
    const expressions = postedList(form, `${key}.expression`);
    return unlessEmpty(postedList(form, `${key}.attribute`).map((name, row): Pair => [name, expressions[row] ?? '']));
  },
  view: (written, references) => ({
    hasExpression: true,
    rows: pairsOf(written).map(([name, expression]) => ({
      attributes: attributeOptions(references, name),
      expression,
    })),
  }),
  summary: (written) =>
    pairsOf(written)
      .map(([name, expression]) => `${name} = ${expression}`)
      .join(', '),
  ids: attributeIds,
  mapExpressions: (keys, change) => keys.map((key, row) => ({ ...key, expression: change(key.expression, [row]) })),
  editRows: (written, edit) => editList<Pair>(pairsOf(written), edit, ['', '']),
};
