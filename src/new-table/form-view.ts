import { tablesByName, type Definitions } from '../model/definitions.js';
import { findNamed } from '../platform/names.js';
import { interview, type Given } from './interview.js';
import { nameMistake } from './new-table.service.js';
import { freeName } from './outputs.js';
import type { Scenario } from './scenario.js';

/** The form as it stands. Its name follows the answers until the user types one. */
export function formView(scenario: Scenario, model: Definitions, given: Given): object {
  const { asked, table } = interview(scenario, model, given);
  const [[typed = ''] = [], [lastProposed = ''] = []] = [given.name, given.proposedName];
  const tried = given.tried !== undefined;
  const isTaken = (name: string): boolean => findNamed(tablesByName(model), name) !== undefined;
  const proposedName = table ? freeName(table.name, isTaken) : lastProposed;
  const name = typed === lastProposed ? proposedName : typed;
  return {
    scenario,
    tried,
    name,
    proposedName,
    nameProblem: tried ? nameMistake(model, name) : undefined,
    attributes: table?.pipes ? table.attributes : undefined,
    questions: asked.map(({ key, question: { label, help, widget }, stamp, view, missing, mistake }) => ({
      ...view,
      ...{ key, label, help, stamp },
      // A new id makes the browser replace the controls, where it would otherwise keep their old state.
      id: `ask-${key}${stamp}`,
      widget: `new-table/widgets/${widget}`,
      problem: mistake ?? (tried ? missing : undefined),
    })),
  };
}
