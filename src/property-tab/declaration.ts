import type { z } from 'zod';

/**
 * An object as people write it: keyed by the model file's keys, naming other objects by name, with defaults left out.
 * The model file holds documents, a tab's form posts one, and the audit compares two.
 */
export type Document = Readonly<Record<string, unknown>>;

/** A posted form. A repeated name gives a list. */
export type Form = Readonly<Record<string, unknown>>;

export interface Named {
  readonly id: number;
  readonly name: string;
}

/** What a document's names can refer to. */
export interface References {
  /** Of every kind, by name. */
  readonly tables: readonly Named[];
  /** The root objects of one type, such as `sequence`, or with `group` the users' groups, by name. */
  roots(type: string): readonly Named[];
  table(id: number): Source | undefined;
  /** The table whose attributes it may name, where it has one. */
  readonly source?: Source;
  /** The table that another of its fields names. */
  sourceIn?(property: string): Source | undefined;
}

export interface Source extends Named {
  /** Those that its readers see. */
  readonly attributes: readonly Named[];
  /** Its children of one sort, such as `pipes`. */
  list(key: string): readonly Named[];
}

/** The way to a part of a field's value, such as a row and a key in it. */
export type ValuePath = readonly (string | number)[];

/** A button in a list-like field: add a row, add a group of rows, or remove the row at `path`. */
export interface RowEdit {
  readonly action: string;
  readonly path: readonly number[];
}

/** How one sort of value is written, checked, posted and drawn. `Written` is its form in a document. */
export interface FieldKind<Value = unknown, Written = unknown> {
  /** Its partial in `views/property-tab/widgets`, or the whole name of one elsewhere. */
  readonly widget: string;
  /** What it takes, for the reference page. */
  readonly takes: string;
  readonly schema: z.ZodType<Written>;
  /** Turns names into ids, or throws a `UserError`. */
  resolve(written: Written, references: References): Value;
  write(value: Value, references: References): Written;
  /** Undefined where it was left blank. What it gives has the right structure, but is not yet checked. */
  fromForm(form: Form, key: string): Written | undefined;
  /** The data for its widget. */
  view(written: Written | undefined, references: References, key: string): object;
  /** In one line, for lists and the audit. */
  summary(written: Written): string;
  editRows?(written: Written | undefined, edit: RowEdit): Written;
  /** The objects that a value refers to. They list it under Used By, and cannot be deleted meanwhile. */
  ids?(value: Value): readonly number[];
  /** The value without one of its `ids`. With this, the object can be deleted after all. */
  without?(value: Value, id: number): Value | null;
  /** The value with each expression in it changed, so that renames reach them. */
  mapExpressions?(value: Value, change: (text: string, at?: ValuePath) => string): Value;
}

export interface Subsection {
  readonly title: string;
  /** It starts folded, unless one of its fields is set or at fault. */
  readonly folded?: true;
}

export interface Field {
  /** Its property on the entity. */
  readonly property: string;
  readonly label: string;
  /** Its key in a document, where that is not the label in camel case. */
  readonly key?: string;
  readonly help: string;
  readonly kind: FieldKind;
  /** Its value when a document leaves it out. A field without one is required. */
  readonly default?: unknown;
  /** In a model file it stands under this key, with its kin. */
  readonly within?: string;
  /** In a model file it has no key: these keys of its value stand beside the object's own. */
  readonly spread?: readonly string[];
  readonly subsection?: Subsection;
  /** The property of the field that names the table whose attributes this one names. Left out, the declaration's. */
  readonly source?: string;
  /** A copy of the object starts without it, since no two may share it. */
  readonly uncopied?: true;
  /** Other fields' choices or visibility follow this one. */
  readonly redraws?: true;
  /** It is implied by the object's place in a list, so neither the model file nor the audit repeats it. */
  readonly positional?: true;
  readonly shownWhen?: {
    /** Finishes "It applies only to ...". */
    readonly description: string;
    /** Setting it elsewhere does no harm, so a model file that does is not refused. */
    readonly lenient?: true;
    test(own: Document, parent: Document): boolean;
  };
}

/** A value that follows from other fields, whatever the document says. */
export interface Implication {
  readonly key: string;
  readonly value: unknown;
  /** Why the tab does not let it be changed. With none, the tab hides the fields that imply it instead. */
  readonly because?: string;
  when(own: Document): boolean;
}

/** Something to say about one field. */
export interface Remark {
  readonly key: string;
  readonly message: string;
}

export interface Section {
  readonly title: string;
  readonly fields?: readonly Field[];
  /** A partial that draws something other than fields, such as a grid of children. It needs a saved object. */
  readonly partial?: string;
  /** The name of the object type that its partial lists. */
  readonly lists?: string;
  /** A partial that follows its fields, once the object is saved. */
  readonly footer?: string;
  /** It starts folded, unless one of its fields is set or at fault. */
  readonly folded?: true;
}

/** An object type's fields, declared once for its tab, its validation, the model file, the audit and the reference. */
export interface Declaration {
  readonly name: string;
  readonly label: string;
  readonly icon: string;
  readonly sections: readonly Section[];
  /** A partial with the buttons above a saved one's sections. */
  readonly toolbar?: string;
  /** The property of the field that names the table whose attributes its fields name. Left out, that is its own table. */
  readonly source?: string;
  readonly implications?: readonly Implication[];
  /** What is wrong with fields that are each right by themselves. `written` lacks what `own` implies. */
  check?(own: Document, written: Document): Remark[];
  /** The changes that a tab saves only once the user has confirmed them. */
  risks?(before: Document, after: Document): Remark[];
  /** Where one field stands for several properties: the fields' values as the object holds them, and the way back. */
  toObject?(values: Values): Values;
  toFields?(object: Values): Values;
}

type Values = Readonly<Record<string, unknown>>;

/** The object's values by its fields' properties. */
export function fieldValues(declaration: Declaration, object: object): Values {
  return declaration.toFields?.(object as Values) ?? (object as Values);
}

/** What the type is called inside a sentence. */
export function nounOf({ name }: Declaration): string {
  return name.replaceAll('-', ' ').replace(/^(erd|http)\b/, (initials) => initials.toUpperCase());
}

export function fieldsOf({ sections }: Declaration): Field[] {
  return sections.flatMap(({ fields }) => fields ?? []);
}

export function keyOf({ key, label }: Field): string {
  return key ?? label.toLowerCase().replace(/ (\w)/g, (_, letter: string) => letter.toUpperCase());
}

export function referencesFor({ source }: Field, references: References): References {
  return source ? { ...references, source: references.sourceIn?.(source) } : references;
}

export function isShown(field: Field, own: Document, parent: Document): boolean {
  return field.shownWhen?.test(own, parent) ?? true;
}
