import { UserError } from '../platform/user-error.js';
import type { Problem, Table } from './model.js';

type Named = Pick<Table, 'name' | 'attributes' | 'pipes'>;

/** The expressions that are not their object's only one. */
const EXPRESSION_FIELDS: Record<string, string> = {
  inputMultiplier: 'Input Multiplier',
  outputMultiplier: 'Output Multiplier',
  outputFilter: 'Output Filter',
  retireWhen: 'Retire When',
  extractionFilter: 'Cache Extraction Filter',
  defaultExpression: 'Default',
  validationExpression: 'Validation Expression',
};

/** Where a problem stands, such as "Shares, attribute Each". */
export function placeOf(table: Named, { objectId }: Pick<Problem, 'objectId'>): string {
  const attribute = table.attributes.find(({ id }) => id === objectId);
  const pipe = table.pipes.find(({ id }) => id === objectId);
  if (attribute) return `${table.name}, attribute ${attribute.name}`;
  return pipe ? `${table.name}, pipe ${pipe.name}` : table.name;
}

export function describeProblem(table: Named, problem: Problem): string {
  const { excerpt, property, message } = problem;
  const field = property in EXPRESSION_FIELDS ? `, ${EXPRESSION_FIELDS[property]}` : '';
  const position = excerpt ? ` (at character ${excerpt.from + 1})` : '';
  return `${placeOf(table, problem)}${field}${position}: ${message}`;
}

/** A refusal that the portal can link to the fields at fault. `details` describes each of `problems`, in order. */
export class ProblemsError extends UserError {
  constructor(
    message: string,
    readonly problems: readonly Problem[],
    tableOf: (tableId: number, problem: Problem) => Named,
  ) {
    super(
      message,
      problems.map((problem) => describeProblem(tableOf(problem.tableId, problem), problem)),
    );
  }
}
