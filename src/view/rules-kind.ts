import { z } from 'zod';
import { RULE_STYLES, type FormattingRule, type RuleStyle } from '../engine/reading/screen.js';
import { capitalised } from '../platform/wording.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import {
  attributeId,
  attributeName,
  attributeOptions,
  editList,
  unlessEmpty,
} from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';

interface Row {
  readonly expression: string;
  readonly style: RuleStyle;
  readonly attribute?: string;
}

const USAGE = 'must be a list such as [{ expression: _out.Owed > 1000, style: red }].';

export const formattingRulesKind: FieldKind<FormattingRule[], Row[]> = {
  widget: 'view/rules',
  takes: `a list of \`expression\`, \`style\` (${RULE_STYLES.join(', ')}) and, for one cell, \`attribute\``,
  schema: z.array(
    z.strictObject(
      {
        expression: TEXT,
        style: z.enum(RULE_STYLES, { error: `need "style" to be one of: ${RULE_STYLES.join(', ')}.` }),
        attribute: TEXT.optional(),
      },
      { error: USAGE },
    ),
    { error: USAGE },
  ),
  resolve: (rows, references) =>
    rows.map(({ expression, style, attribute }) => ({
      ...{ expression, style },
      attributeId: attribute ? attributeId(references, attribute) : null,
    })),
  write: (rules, references) =>
    rules.map(({ expression, style, attributeId: id }) => ({
      ...{ expression, style },
      ...(id !== null && { attribute: attributeName(references, id) }),
    })),
  fromForm: (form, key) => {
    const [styles, attributes] = [postedList(form, `${key}.style`), postedList(form, `${key}.attribute`)];
    return unlessEmpty(
      postedList(form, `${key}.expression`).map((expression, at) => ({
        expression,
        style: RULE_STYLES.find((style) => style === styles[at]) ?? 'red',
        ...(attributes[at] && { attribute: attributes[at] }),
      })),
    );
  },
  view: (rows = [], references) => ({
    rows: rows.map(({ expression, style, attribute }) => ({
      expression,
      styles: RULE_STYLES.map((value) => ({
        value,
        label: capitalised(value),
        selected: value === style,
      })),
      attributes: attributeOptions(references, attribute).filter(({ value }) => value),
    })),
  }),
  summary: (rows) =>
    rows.map(({ expression, style, attribute }) => `${attribute ?? 'Row'} ${style} where ${expression}`).join('; '),
  editRows: (rows = [], edit) => editList<Row>(rows, edit, { expression: '', style: 'red' }),
  ids: (rules) => rules.flatMap((rule) => rule.attributeId ?? []),
  mapExpressions: (rules, change) => rules.map((rule, at) => ({ ...rule, expression: change(rule.expression, [at]) })),
};
