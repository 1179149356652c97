import type { ObjectType } from '../model/object-type.js';
import { UserError } from '../platform/user-error.js';
import { fieldsOf, keyOf, type Field, type Form } from '../property-tab/declaration.js';
import { posted, postedList } from '../property-tab/kinds/posted.js';

/** No saved object has it. */
export const UNSAVED_ID = 2 ** 31 - 1;

/** The control that the editor asks about. */
export interface Control {
  readonly name: string;
  /** Tells apart controls of one name. */
  readonly row: number;
  /** The numbers in its name, and then its row. */
  readonly path: readonly number[];
  readonly field: Field;
  readonly text: string;
}

export function controlOf({ declaration }: ObjectType, form: Form): Control {
  const [name, row] = [posted(form, '_control') ?? '', Number(posted(form, '_row') ?? 0)];
  const [key, ...parts] = name.split('.');
  const field = fieldsOf(declaration).find((each) => keyOf(each) === key);
  const text = postedList(form, name)[row];
  if (!field || text === undefined) throw new UserError('There is no such expression.');
  return { name, row, field, text, path: [...parts.map(Number).filter(Number.isInteger), row] };
}
