import type { Request, Response } from 'express';
import { InvalidFieldsError } from '../access/user-fields.js';
import { formField } from '../platform/web/fields.js';
import { ID, MAX_ID } from '../platform/web/parameters.js';
import type { Form } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';

/** The values of the ticked boxes of one name. */
export function ticked(request: Request, name: string): string[] {
  return postedList((request.body ?? {}) as Form, name);
}

export function tickedIds(request: Request, name: string): number[] {
  return ticked(request, name)
    .map(Number)
    .filter((id) => Number.isInteger(id) && id > 0 && id <= MAX_ID);
}

export function boxes(
  items: readonly { readonly id: number | string; readonly name: string }[],
  chosen: readonly (number | string)[],
): object[] {
  return items.map(({ id, name }) => ({ value: id, label: name, checked: chosen.includes(id) }));
}

export function postedPassword(request: Request): { password: string; repeatedPassword: string } {
  return { password: formField(request, 'password'), repeatedPassword: formField(request, 'repeatedPassword') };
}

/** Does `work`, or answers with the form again and each problem beside its field. */
export async function orShowProblems(
  response: Response,
  work: () => Promise<void>,
  form: (problems: InvalidFieldsError['problems']) => Promise<string> | string,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof InvalidFieldsError)) throw error;
    response.status(422).send(await form(error.problems));
  }
}

/** For a link that is shown to the person who asked for it. One that is mailed must never rest on the request. */
export function baseUrlOf(request: Request, systemUrl: string | null): string {
  return systemUrl ?? `${request.protocol}://${request.host}`;
}

/** Null for `new`. */
export function idIn({ params: { id } }: Request): number | null {
  return id === 'new' ? null : ID.transform(String(id), { type: 'param' });
}
