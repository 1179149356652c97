import { Injectable } from '@nestjs/common';
import type { Problem } from '../engine/model.js';
import { ProblemsError } from '../engine/problem.js';
import { restoreMissingViews } from '../engine/publishing/missing-views.js';
import { DataLossError } from '../model/data-loss.js';
import type { Definitions } from '../model/definitions.js';
import type { Difference } from '../model/differences.js';
import { allRoots, find } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { newProblems, problemsIn, refusal } from '../model/problems.js';
import type { Publishing } from '../model/publish-changes.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { dryRun } from '../platform/dry-run.js';
import { pathToProperty } from './nesting.js';
import { MistakesError, parseModelFile, type ParsedFile, type Path } from './parse.js';
import { readModel, type ReadModel } from './read.js';
import { writeModel } from './write.js';

export interface ApplyOptions extends Pick<Publishing, 'onLosses'> {
  readonly dryRun?: boolean;
  /** Without it, a file that would lose stored values is refused with a `DataLossError`. */
  readonly allowDataLoss?: boolean;
}

@Injectable()
export class ModelFileService {
  constructor(private readonly model: ModelService) {}

  /** Creates or updates the file's objects and publishes them, all or nothing. */
  async apply(context: Context, text: string, fileName: string, options: ApplyOptions = {}): Promise<Difference[]> {
    const file = parseModelFile(text, fileName);
    const differences = await this.applyMade(context, () => file, options);
    if (!options.dryRun) await restoreMissingViews(context.db, await this.model.current(context));
    return differences;
  }

  /** For a file that depends on the model: it is made under the model's lock. */
  applyMade(
    context: Context,
    make: (current: Definitions) => ParsedFile,
    options: ApplyOptions,
  ): Promise<Difference[]> {
    return options.dryRun
      ? dryRun(context, (undone) => this.change(undone, make, options))
      : this.change(context, make, options);
  }

  async dump(context: Context): Promise<string> {
    requirePrivilege(context, 'design');
    return writeModel(await this.model.current(context), context.actor);
  }

  private async change(
    context: Context,
    make: (current: Definitions) => ParsedFile,
    { allowDataLoss, onLosses }: ApplyOptions,
  ): Promise<Difference[]> {
    let file: ParsedFile | undefined;
    let read: ReadModel | undefined;
    try {
      return await this.model.change(context, {
        publish: 'now',
        confirmed: allowDataLoss ? 'any' : [],
        onLosses,
        edit: async (current, db) => {
          file = make(current);
          read = await readModel(file, current, db);
          return { model: read.model, verbatim: new Set(read.paths.keys()) };
        },
        review: (before, after) => requireSound(before, after, read?.paths ?? new Map()),
      });
    } catch (error) {
      const lineOf = (problem: Problem): string => {
        const path = read && pathOf(read, problem);
        const place = path && file?.placeOf(path);
        return place ? `${place}: ` : '';
      };
      if (error instanceof DataLossError) {
        const losses = error.losses.map((loss) => ({ ...loss, place: lineOf(loss) + loss.place }));
        throw new DataLossError(losses, error.differences);
      }
      if (!(error instanceof ProblemsError)) throw error;
      const mistakes = error.problems.map((problem, position) => ({
        path: read && pathOf(read, problem),
        text: `${lineOf(problem)}${error.details[position]}`,
      }));
      throw new MistakesError('The model file cannot be applied. Nothing was changed.', mistakes);
    }
  }
}

/** Where the field at fault stands in the file, if its object does. */
function pathOf({ model, paths }: ReadModel, { objectId, tableId, property }: Problem): Path | undefined {
  const path = paths.get(objectId) ?? paths.get(tableId);
  const declaration = find(model, objectId)?.type.declaration;
  return path && [...path, ...(declaration ? pathToProperty(declaration, property) : [property])];
}

/** Unlike a tab, a file may not hold half-done work, nor break an object that it does not name. */
function requireSound(before: Definitions, after: Definitions, inFile: ReadonlyMap<number, Path>): void {
  const own = allRoots(after)
    .filter(({ root }) => inFile.has(root.id))
    .flatMap(({ type, root }) => problemsIn(after, type, root));
  const problems = [...own, ...newProblems(before, after).filter(({ tableId }) => !inFile.has(tableId))];
  if (problems.length > 0) throw refusal('The model has errors.', problems, after);
}
