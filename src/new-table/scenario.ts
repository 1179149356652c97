import type { Table } from '../engine/model.js';
import type { Definitions } from '../model/definitions.js';
import type { Document } from '../property-tab/declaration.js';

/** What a question is settled from. */
export interface Asking {
  readonly model: Definitions;
  /** The tables that it is about. */
  readonly tables: readonly Table[];
  /** The form's values for it. Without them it proposes an answer. */
  readonly given: readonly string[] | undefined;
}

export interface Settled<Answer> {
  readonly answer: Answer | undefined;
  /** For its widget. */
  readonly view: object;
  /** Said only once the user has tried to go on. */
  readonly missing?: string;
  /** Said at once. */
  readonly mistake?: string;
}

export interface Wording {
  readonly label: string;
  readonly help?: string;
}

export interface Question<Answer> extends Wording {
  /** A template in views/new-table/widgets. */
  readonly widget: string;
  /** The keys of the earlier questions whose tables it is about. It waits until they are answered. */
  readonly about: readonly string[];
  settle(asking: Asking): Settled<Answer>;
}

export interface Card {
  readonly label: string;
  readonly help: string;
  readonly icon: string;
  /** What does the same job in a spreadsheet. */
  readonly like?: string;
}

export interface Scenario<Answers = Record<string, unknown>> extends Card {
  /** Its address, and its folder in examples/. */
  readonly name: string;
  readonly questions: { readonly [Key in keyof Answers]: Question<Answers[Key]> };
  /** The table's entry in a model file, with a proposed name. */
  build(answers: Answers): Document & { readonly name: string; readonly attributes: readonly Document[] };
}

/** Checks that the builder takes what the questions give. */
export function scenario<Answers extends Record<string, unknown>>(definition: Scenario<Answers>): Scenario {
  return definition;
}
