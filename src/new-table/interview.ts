import type { Table } from '../engine/model.js';
import type { Definitions } from '../model/definitions.js';
import type { Question, Scenario, Settled } from './scenario.js';

/** A form's values, by question. */
export type Given = Readonly<Record<string, readonly string[] | undefined>>;

export interface Asked extends Settled<unknown> {
  readonly key: string;
  readonly question: Question<unknown>;
  /** Stands for the tables that it is about. A form posts it back as `key.for`. */
  readonly stamp: string;
}

export interface Interview {
  /** Without the questions that still wait for a table. */
  readonly asked: readonly Asked[];
  /** Once every question is soundly answered. */
  readonly table?: ReturnType<Scenario['build']>;
}

/** Settles each question in turn. One that is unanswered, or was answered about other tables, gets its proposal. */
export function interview(scenario: Scenario, model: Definitions, given: Given): Interview {
  const answers: Record<string, unknown> = {};
  const asked: Asked[] = [];
  for (const [key, question] of Object.entries(scenario.questions)) {
    const tables = question.about.map((each) => answers[each] as Table | undefined);
    if (!tables.every((table) => table !== undefined)) continue;
    const stamp = tables.map(({ id }) => id).join('-');
    const [answeredFor] = given[`${key}.for`] ?? [];
    // A form leaves out a list of check boxes that has none ticked.
    const values = answeredFor === undefined ? given[key] : answeredFor === stamp ? (given[key] ?? []) : undefined;
    const settled = question.settle({ model, tables, given: values });
    answers[key] = settled.answer;
    asked.push({ ...settled, key, question, stamp });
  }
  const isSound = asked.every(({ missing, mistake }) => !missing && !mistake);
  return { asked, table: isSound ? scenario.build(answers) : undefined };
}
