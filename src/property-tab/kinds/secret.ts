import { z } from 'zod';
import { Secret } from '../../platform/secrets/secret.js';
import type { SecretSlot } from '../../platform/secrets/secrets.service.js';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import {
  fieldsOf,
  keyOf,
  type Declaration,
  type Field,
  type FieldKind,
  type Form,
  type Named,
} from '../declaration.js';
import { postedList } from './posted.js';

const MAX_SECRET_LENGTH = 10_000;

/** It never enters a document or an object, and has no column: a save hands what was typed to `SecretsService`. */
interface SecretKind extends FieldKind<undefined, never> {
  readonly sentTo: readonly string[];
}

/** What the user has typed into secret fields, by property. Null removes the saved one. */
export type TypedSecrets = Readonly<Record<string, Secret | null>>;

/** `sentTo` lists the properties that decide where and how it is sent. Once one changes, it must be typed again. */
export function secretField(
  field: Pick<Field, 'property' | 'label' | 'help' | 'shownWhen' | 'subsection'>,
  sentTo: readonly string[],
): Field {
  const kind: SecretKind = {
    widget: 'secret',
    takes: 'nothing: it is typed on the tab, or given to `millrace secret`',
    schema: z.never({ error: 'is never kept in a model file. Type it on the tab, or use millrace secret.' }),
    resolve: () => undefined,
    write: () => undefined as never,
    fromForm: () => undefined,
    view: () => ({}),
    summary: () => '',
    sentTo,
  };
  return { ...field, kind, default: undefined };
}

export function secretFieldsOf(declaration: Declaration): Field[] {
  return fieldsOf(declaration).filter(({ kind }) => 'sentTo' in kind);
}

export function secretSlot(declaration: Declaration, object: Named, property: string): SecretSlot {
  const field = secretFieldsOf(declaration).find((each) => each.property === property);
  if (!field) throw new Error(`${declaration.name} has no secret field ${property}`);
  const values = new Map<string, unknown>(Object.entries(object));
  return {
    objectId: object.id,
    property,
    destination: JSON.stringify((field.kind as SecretKind).sentTo.map((each) => values.get(each) ?? null)),
    title: `The ${field.label.toLowerCase()} of ${object.name}`,
  };
}

export function checkedSecret(label: string, text: string): Secret {
  if (text.length > MAX_SECRET_LENGTH)
    throw new UserError(`${label} is longer than ${formatCount(MAX_SECRET_LENGTH)} characters.`);
  if (/[\p{Control}\p{Surrogate}]/u.test(text))
    throw new UserError(`${label} holds a line break or a control character.`);
  return new Secret(text);
}

/** A box that is left empty keeps what is saved. */
export function secretsFromForm(declaration: Declaration, form: Form): TypedSecrets {
  const entries = secretFieldsOf(declaration).flatMap((field): [string, Secret | null][] => {
    const [text] = postedList(form, keyOf(field));
    if (text) return [[field.property, checkedSecret(field.label, text)]];
    return postedList(form, `${keyOf(field)}.remove`).includes('on') ? [[field.property, null]] : [];
  });
  return Object.fromEntries(entries);
}
