import { Inject, Injectable } from '@nestjs/common';
import { DatasourcesService } from '../../datasource/datasources.service.js';
import { checkTable } from '../../engine/analysis/check-table.js';
import { looseKey } from '../../formats/columns.js';
import type { FileAttribute } from '../../formats/table-reader.js';
import { newAttributes } from '../../import/new-table.js';
import { withOption } from '../../import/option-values.js';
import { tableNamed, withTable, type Definitions, type TableDefinition } from '../../model/definitions.js';
import { ModelService } from '../../model/model.service.js';
import { withList } from '../../model/object-types.js';
import { refusal } from '../../model/problems.js';
import { nameMistake } from '../../new-table/new-table.service.js';
import { requirePrivilege, type Context } from '../../platform/context.js';
import { nameKey } from '../../platform/names.js';
import { requirePermission } from '../../platform/permissions.js';
import { SETTINGS, type Settings } from '../../platform/settings.js';
import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';
import { NAME } from '../../property-tab/kinds/simple.js';
import type { CollectorDefinition } from '../collector.type.js';
import { datasourceOf, requireComplete } from '../collectors.service.js';
import type { FileCollectorDefinition } from '../file/file-collector.type.js';
import { collectorWithId } from '../find.js';
import type { HttpCollectorDefinition } from '../http/http-collector.type.js';
import { firstRequest } from '../http/request.js';
import { OPTION_LABELS } from '../options.js';
import { newReader } from './new-reader.js';
import type { Seen } from './seen.js';
import { trialPieces, type Trial } from './trial.js';

const MOST_SECONDS = 60;

/** Looks at a collector's source, and makes attributes and a table from what is there. */
@Injectable()
export class CollectorPreviewsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly model: ModelService,
    private readonly datasources: DatasourcesService,
  ) {}

  /** It changes nothing: no file is moved or noted, and a database is only read. */
  async preview(context: Context, id: number, trial: Trial = {}): Promise<Seen> {
    requirePrivilege(context, 'design');
    const model = await this.model.current(context);
    const collector = collectorWithId(model, id);
    const signal = AbortSignal.timeout(MOST_SECONDS * 1000);
    requirePermission(context, 'view', collector);
    try {
      return await this.see(context, model, collector, trial, signal);
    } catch (error) {
      const tooSlow = `The Preview was stopped after ${MOST_SECONDS} seconds. A run has no such limit.`;
      const problem = signal.aborted ? new UserError(tooSlow) : error;
      if (!(problem instanceof UserError)) throw error;
      return { origin: '', columns: [], rows: [], notes: [], problem };
    }
  }

  /** Gives the collector an attribute for each column that it lacks and, with a name, makes a table that reads them all. */
  async adopt(context: Context, id: number, trial: Trial, tableName?: string): Promise<TableDefinition> {
    const before = collectorWithId(await this.model.current(context), id);
    const seen =
      tableName === undefined || needsAttributes(before) ? await this.preview(context, id, trial) : undefined;
    if (seen?.columns.length === 0)
      throw seen.problem ?? new UserError(`${seen.origin} So there are no columns to take.`);
    await this.model.change(context, {
      publish: 'now',
      edit: async (model, db) => {
        const old = collectorWithId(model, id);
        const added = await newAttributes(db, requireNamed(missingColumns(old, seen?.columns ?? [])));
        const collector = withList(old, 'attributes', [...old.attributes, ...added]) as CollectorDefinition;
        if (tableName === undefined) return { model: withTable(model, collector) };
        const mistake = nameMistake(model, tableName);
        if (mistake) throw new UserError(mistake);
        return { model: withTable(withTable(model, collector), await newReader(db, collector, tableName.trim())) };
      },
    });
    const model = await this.model.current(context);
    return tableName === undefined ? collectorWithId(model, id) : tableNamed(model, tableName);
  }

  /** Settles a doubt that the Preview met, such as the order of day and month. */
  async answer(context: Context, id: number, option: string, value: string): Promise<void> {
    await this.model.change(context, {
      publish: 'now',
      edit: (model) => {
        const collector = collectorWithId(model, id);
        if (!Object.hasOwn(OPTION_LABELS, option) || !(option in collector))
          throw new UserError(`${collector.name} has no option ${quoted(option)}.`);
        return Promise.resolve({ model: withTable(model, { ...collector, ...withOption({}, option, value) }) });
      },
    });
  }

  private async see(
    context: Context,
    model: Definitions,
    collector: CollectorDefinition,
    trial: Trial,
    signal: AbortSignal,
  ): Promise<Seen> {
    const { settings, datasources } = this;
    requireComplete(model, collector);
    const problems = checkTable(model, collector).problems.filter(({ excerpt }) => excerpt);
    if (problems.length > 0)
      throw refusal(`${collector.name} cannot be read until these errors are corrected.`, problems, model);
    if (collector.collects === 'http') {
      const own = collector as HttpCollectorDefinition;
      const client = await datasources.http(context, model, datasourceOf(model, own));
      const pieces = await trialPieces(context, model, own, trial, (given) =>
        client.shownUrl({ ...firstRequest(own, given), query: {} }),
      );
      return (await import('./see-http.js')).seeHttp(client, settings, model, own, pieces, signal);
    }
    const pieces = await trialPieces(context, model, collector, trial);
    if (collector.collects === 'file')
      return (await import('./see-files.js')).seeFiles(
        context.db,
        settings,
        model,
        collector as FileCollectorDefinition,
        pieces,
      );
    const { seeDatabase } = await import('./see-database.js');
    return datasources.withDatabase(context, datasourceOf(model, collector), signal, (session) =>
      seeDatabase(session, collector, pieces),
    );
  }
}

export function needsAttributes(collector: CollectorDefinition): boolean {
  return (
    collector.attributes.length === 0 && !(collector.collects === 'file' && collector.fileType === 'fileDetailsOnly')
  );
}

export function missingColumns(
  { attributes }: CollectorDefinition,
  columns: readonly FileAttribute[],
): FileAttribute[] {
  const known = new Set(attributes.map(({ name }) => looseKey(name)));
  return columns.filter(({ name }) => !known.has(looseKey(name)));
}

/** A statement's columns may have no name, or the same. */
function requireNamed(columns: FileAttribute[]): FileAttribute[] {
  const taken = new Set<string>();
  const misfit = columns.find(
    ({ name }) => NAME.safeParse(name).data !== name || taken.size === taken.add(nameKey(name)).size,
  );
  if (misfit) throw new UserError(`The column ${quoted(misfit.name)} needs a name of its own. Give it one, with AS.`);
  return columns;
}
