import { Injectable } from '@nestjs/common';
import { checkTable } from '../engine/analysis/check-table.js';
import { tableOf } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import type { Definitions } from '../model/definitions.js';
import type { Difference } from '../model/differences.js';
import { newProblems } from '../model/integrity.js';
import { ModelService } from '../model/model.service.js';
import { OBJECT_TYPES } from '../model/object-types.js';
import { newObjectId } from '../model/store.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { dryRun } from '../platform/dry-run.js';
import { UserError } from '../platform/user-error.js';
import { fieldsOf, keyOf } from '../property-tab/declaration.js';
import { pathTo } from './nesting.js';
import { parseModelFile, type ParsedFile, type Path } from './parse.js';
import { readModel } from './read.js';
import { writeModel } from './write.js';

const KEYS = new Map(
  OBJECT_TYPES.flatMap(({ declaration }) =>
    fieldsOf(declaration).map((field) => [field.property, pathTo(declaration, keyOf(field))]),
  ),
);

@Injectable()
export class ModelFileService {
  constructor(private readonly model: ModelService) {}

  /** Creates or updates the file's objects and publishes them, all or nothing. */
  async apply(
    context: Context,
    text: string,
    fileName: string,
    options: { dryRun?: boolean } = {},
  ): Promise<Difference[]> {
    const file = parseModelFile(text, fileName);
    return options.dryRun ? dryRun(context, (undone) => this.change(undone, file)) : this.change(context, file);
  }

  async dump(context: Context): Promise<string> {
    requirePrivilege(context, 'design');
    return writeModel(await this.model.current(context));
  }

  private async change(context: Context, file: ParsedFile): Promise<Difference[]> {
    let paths: ReadonlyMap<number, Path> = new Map();
    try {
      return await this.model.change(context, {
        publish: 'now',
        edit: async (current, db) => {
          const read = await readModel(file, current, () => newObjectId(db));
          paths = read.paths;
          return { model: read.model, verbatim: new Set(paths.keys()) };
        },
        review: (before, after) => requireSound(before, after, paths),
      });
    } catch (error) {
      if (!(error instanceof ProblemsError)) throw error;
      const details = error.problems.map(({ objectId, tableId, property }, position) => {
        const path = paths.get(objectId) ?? paths.get(tableId);
        const place = path ? `${file.placeOf([...path, ...(KEYS.get(property) ?? [property])])}: ` : '';
        return `${place}${error.details[position]}`;
      });
      throw new UserError('The model file cannot be applied. Nothing was changed.', details);
    }
  }
}

/** Unlike a tab, a file may not hold half-done work, nor break a table that it does not name. */
function requireSound(before: Definitions, after: Definitions, inFile: ReadonlyMap<number, Path>): void {
  const own = [...after.tables.values()]
    .filter(({ id }) => inFile.has(id))
    .flatMap((table) => checkTable(after, table).problems);
  const problems = [...own, ...newProblems(before, after).filter(({ tableId }) => !inFile.has(tableId))];
  if (problems.length > 0) throw new ProblemsError('The model has errors.', problems, (id) => tableOf(after, id));
}
