import type { EntityTarget, ObjectLiteral } from 'typeorm';
import type { Finding } from '../engine/model.js';
import type { Scope } from '../expression/scope.js';
import type { Context, Privilege } from '../platform/context.js';
import { fieldsOf, type Declaration, type Document, type Remark, type ValuePath } from '../property-tab/declaration.js';
import type { Definitions, ListKey, ModelObject } from './definitions.js';

/**
 * Ties a declaration to its entity and to its place in the model. It is a root, which stands by itself; a child, which
 * stands in a table's `list`; or a kind of table, which has an `extension` and which pipes can read.
 */
export interface ObjectType<Definition extends ModelObject = ModelObject> {
  readonly declaration: Declaration;
  readonly entity: EntityTarget<ObjectLiteral>;
  /** A second entity with the table's id, for the properties that a plain table lacks. */
  readonly extension?: EntityTarget<ObjectLiteral>;
  /** The part of the model that holds it, or its table. */
  readonly collection: Exclude<keyof Definitions, 'groups'>;
  /** The table's list that holds it, and that list's limit. */
  readonly list?: { readonly key: ListKey; readonly most: number };
  /** The values of a new one that no field sets. */
  readonly blank?: object;
  /** What it takes to open and change one, where that is more than to design. */
  readonly privilege?: Privilege;
  /** Which lists a kind of table has. Left out, it has all. */
  holds?(list: ListKey): boolean;
  /** The values that depend on its id, and are not stored. */
  fixed?(id: number): object;
  /** What a new one's tab starts with, given those before it. A child in a model file starts with it too. */
  proposal?(siblings: readonly { readonly name: string }[]): Document;
  /** What is wrong with it. A tab saves it all the same, and a model file is refused. */
  problems?(model: Definitions, object: Definition): Omit<Finding, 'objectId'>[];
  /** As its declaration's `risks`, for those that depend on what uses it. `object` is as it was before. */
  risks?(before: Document, after: Document, model: Definitions, object: Definition): Remark[];
  /** What an expression in this field can name. Left out, it is the scope of its table's attributes. */
  scope?(model: Definitions, object: Definition, property: string, at: ValuePath): Scope | undefined;
  /** One of its expressions, rewritten for whatever it names within itself that has been renamed. */
  followOwnRenames?(before: Definition, after: Definition, text: string): string;
  /** Every installation starts with it just as it is, so a model file leaves it out. */
  isAsInstalled?(object: Definition): boolean;
  /** Its screen in the centre, where it has one. */
  address?(object: Definition): string;
  /** A few words beside its name in a list. */
  summary?(model: Definitions, object: Definition): string;
  /** More data for the partials of a saved one's tab. */
  tabData?(context: Context, model: Definitions, object: Definition): Promise<object>;
  /** Runs in the transaction that creates, changes or deletes one. It may refuse by throwing. */
  saved?(context: Context, change: Saved<Definition>): Promise<void>;
}

export interface Saved<Definition> {
  readonly model: Definitions;
  readonly before: Definition | undefined;
  readonly after: Definition | undefined;
}

export type ChildType<Definition extends ModelObject = ModelObject> = ObjectType<Definition> &
  Required<Pick<ObjectType, 'list'>>;

export function defaultsOf(declaration: Declaration): object {
  const fields = fieldsOf(declaration).filter((field) => field.default !== undefined);
  return Object.fromEntries(fields.map(({ property, default: value }) => [property, value]));
}

/** What must be confirmed before an object's document changes. */
export function risksOfChange(
  type: ObjectType,
  model: Definitions,
  object: ModelObject,
  before: Document,
  after: Document,
): Remark[] {
  return [...(type.declaration.risks?.(before, after) ?? []), ...(type.risks?.(before, after, model, object) ?? [])];
}

export function privilegeFor({ privilege = 'design' }: ObjectType): Privilege {
  return privilege;
}

/** The key under which a model file lists a root type, such as `fileTables`. */
export function fileKeyOf({ declaration }: ObjectType): string {
  return `${declaration.name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())}s`;
}
