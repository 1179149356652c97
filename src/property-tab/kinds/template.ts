import { mapTemplate } from '../../expression/index.js';
import type { FieldKind } from '../declaration.js';
import { TEXT, textKind } from './simple.js';

/** Text in which `${expression}` stands for a value. */
export const templateKind: FieldKind<string, string> = {
  ...textKind('text, in which `${expression}` stands for a value', TEXT),
  widget: 'template',
  mapExpressions: (text, change) => mapTemplate(text, (expression) => change(expression)),
};
