import { Inject, Injectable } from '@nestjs/common';
import { copyRows } from '../engine/importing/copy-rows.js';
import { matchByKey, requireUsableKeys } from '../engine/importing/match-by-key.js';
import {
  hasManualChanges,
  overwrittenChanges,
  type OverwrittenChanges,
} from '../engine/importing/overwritten-changes.js';
import { withPublished } from '../engine/publishing/with-published.js';
import { replacedChanges } from '../engine/runs/replaced-changes.js';
import { pin } from '../engine/storage/pin.js';
import { previewTable, type Preview } from '../formats/preview-table.js';
import { readTable } from '../formats/read-table.js';
import type { ReadRequest } from '../formats/table-reader.js';
import { tableWithId, type TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { dryRun } from '../platform/dry-run.js';
import { dataFiles } from '../platform/files/data-files.js';
import { requirePermission } from '../platform/permissions.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { keyAttributesNamed } from './destination.js';
import { fileHashOf, requireNewContent } from './import-files.js';
import type { ImportChoices } from './import-request.js';
import { keptChoices } from './kept-choices.js';
import { awaitsRange } from './new-table.js';
import { givenAttributes, tableReading, type TableAttribute, type TableReading } from './read-request.js';
import type { Upload } from './upload-rows.js';

export interface KeyEffect {
  readonly added: number;
  readonly updated: number;
  readonly unchanged: number;
  readonly overwritten: OverwrittenChanges;
}

/** What importing an upload would do. */
export interface ImportPreview {
  readonly table: TableDefinition | undefined;
  readonly reading: TableReading;
  readonly file: Preview;
  readonly hasKeptChoices: boolean;
  /** The user is to say whether later files replace or add. */
  readonly asksRange: boolean;
  /** How many manual changes a replacement would hide. */
  readonly hiddenChanges: number;
  /** That the same content has been added before. */
  readonly repeated?: string;
  /** Unknown for a large file that can overwrite nothing, since finding it takes as long as the import. */
  readonly byKey?: KeyEffect;
}

@Injectable()
export class PreviewsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly model: ModelService,
  ) {}

  preview(context: Context, upload: Upload): Promise<ImportPreview> {
    return dataFiles(this.settings).withLocalPath(upload.file.key, (path) => this.previewAt(context, upload, path));
  }

  private async previewAt(context: Context, upload: Upload, path: string): Promise<ImportPreview> {
    const { db } = context;
    const { fileName } = upload;
    const model = await this.model.current(context);
    const table = model.tables.get(upload.choices.chosenId ?? 0);
    if (table) requirePermission(context, 'change', table);
    const choices = { ...upload.choices, key: table ? stillThere(table, upload.choices) : [] };
    const reading = await tableReading(db, this.settings, model, table, choices);
    const file = await previewTable({ ...reading, path, fileName, rejectsBadRows: false });
    const asksRange = !table || (await awaitsRange(context, table));
    const preview = { table, reading, file, asksRange, hasKeptChoices: false, hiddenChanges: 0 };
    if (!table?.attributes.length) return preview;
    const { columns = [], ...others } = (await keptChoices(db, table))?.options ?? {};
    preview.hasKeptChoices = columns.length + Object.keys(others).length > 0;
    if (choices.key.length > 0) {
      if (file.problem && !choices.skipBadRows) return preview;
      if (file.records === undefined && !(await hasManualChanges(db, table))) return preview;
      const byKey = await this.tryKey(context, table, choices, { ...reading, path, fileName }).catch(refusalOf);
      return byKey instanceof UserError ? { ...preview, file: { ...file, problem: byKey } } : { ...preview, byKey };
    }
    if (table.defaultDataRange === 'latest') return { ...preview, hiddenChanges: await replacedChanges(db, table) };
    const content = { fileHash: fileHashOf(upload.file, file.found), rowsHash: null };
    const repeated = await requireNewContent(db, table, fileName, content).catch(refusalOf);
    return { ...preview, repeated: repeated ? repeated.message : undefined };
  }

  /** Loads the file and matches it, in a transaction that is then undone. */
  private tryKey(
    context: Context,
    { id }: TableDefinition,
    choices: ImportChoices,
    request: ReadRequest,
  ): Promise<KeyEffect> {
    return withPublished(
      context.db,
      this.model.source,
      (model) => [tableWithId(model, id)],
      (model, _tables, holder) =>
        dryRun({ ...context, db: holder }, async ({ db }) => {
          const table = tableWithId(model, id);
          const { loaded, records } = await readTable(request, async (load) => {
            const attributes = load.attributes as readonly TableAttribute[];
            return { ids: attributes.map((each) => each.id), segmentId: await copyRows(db, attributes, load.rows) };
          });
          const file = {
            segmentId: loaded.segmentId,
            fileName: request.fileName,
            key: keyAttributesNamed(table, choices.key),
            given: givenAttributes(model, table, loaded.ids),
          };
          await requireUsableKeys(db, file);
          const matched = await matchByKey(db, table, await pin(db, id, table.defaultDataRange), file);
          const { added, updated } = matched;
          const overwritten = await overwrittenChanges(db, table, file, matched);
          return { added, updated, unchanged: records - added - updated, overwritten };
        }),
    );
  }
}

function refusalOf(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

/** An attribute may be renamed while an upload waits, which must not stop its preview from being shown. */
function stillThere(table: TableDefinition, { key }: ImportChoices): readonly string[] {
  try {
    return keyAttributesNamed(table, key).map(({ name }) => name);
  } catch (error) {
    refusalOf(error);
    return [];
  }
}
