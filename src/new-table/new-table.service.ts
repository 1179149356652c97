import { Injectable } from '@nestjs/common';
import { checkTable } from '../engine/analysis/check-table.js';
import { ProblemsError } from '../engine/problem.js';
import { parseModelFile } from '../model-file/parse.js';
import { FORMAT_VERSION, readModel } from '../model-file/read.js';
import { tableNamed, tablesByName, type Definitions, type TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { findNamed } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { NAME } from '../property-tab/kinds/simple.js';
import { interview, type Given } from './interview.js';
import type { Scenario } from './scenario.js';

/** The form says what is wrong, beside each field. */
export class UnansweredError extends UserError {}

export function nameMistake(model: Definitions, name: string): string | undefined {
  if (name.trim() === '') return 'Give the table a name.';
  const [issue] = NAME.safeParse(name).error?.issues ?? [];
  if (issue) return `The name ${issue.message}`;
  const taken = findNamed(tablesByName(model), name.trim());
  return taken && `There is already a table named "${taken.name}". Choose another name.`;
}

@Injectable()
export class NewTableService {
  constructor(private readonly model: ModelService) {}

  /** The answers are judged under the model's lock, so that a namesake made meanwhile is never replaced. */
  async create(context: Context, scenario: Scenario, name: string, given: Given): Promise<TableDefinition> {
    await this.model.change(context, {
      publish: 'now',
      edit: async (current, db) => {
        const { table } = interview(scenario, current, given);
        if (!table || nameMistake(current, name)) throw new UnansweredError('The table was not created.');
        const text = JSON.stringify({ millrace: FORMAT_VERSION, tables: [{ ...table, name }] });
        const file = { ...parseModelFile(text, name), placeOf: (): string => '' };
        const { model, paths } = await readModel(file, current, db);
        return { model, verbatim: new Set(paths.keys()) };
      },
      review: (_before, after) => {
        const table = tableNamed(after, name);
        const { problems } = checkTable(after, table);
        if (problems.length > 0) throw new ProblemsError('That table could not run.', problems, () => table);
      },
    });
    return tableNamed(await this.model.current(context), name);
  }
}
