import { Injectable } from '@nestjs/common';
import { ActivitiesService, type ActivityReport } from '../console/activities.service.js';
import { reportView } from '../console/activity-view.js';
import type { Failure } from '../engine/activity/activity.entity.js';
import type { Pipe } from '../engine/model.js';
import { tablesByName, type Definitions, type TableDefinition } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { Views } from '../platform/web/views.js';
import { importFilesOf } from './import-files.js';
import type { ImportRequest } from './import-request.js';
import { previewView } from './preview-view.js';
import { PreviewsService } from './previews.service.js';
import { sizeInWords } from '../platform/files/receive-file.js';
import type { Upload } from './upload-rows.js';
import { offeredTables, UploadsService } from './uploads.service.js';

/** A file's card on the Import screen: its preview, then its progress, then its outcome. */
@Injectable()
export class ImportCardsService {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly uploads: UploadsService,
    private readonly previews: PreviewsService,
    private readonly activities: ActivitiesService,
  ) {}

  /** `refusal` says why the choices that were just posted will not do. */
  async ofUpload(context: Context, upload: Upload, refusal?: string): Promise<string> {
    const report = upload.activityId === null ? undefined : await this.activities.report(context, upload.activityId);
    if (report && !report.activity.failure) return this.progress(context, report);
    return this.preview(context, upload, report?.activity.failure ?? null, refusal);
  }

  /** An import that has failed goes back to its preview, where the file can be tried in another way. */
  async ofActivity(context: Context, report: ActivityReport): Promise<string> {
    const { id, failure } = report.activity;
    const upload = failure && (await this.uploads.own(context)).find(({ activityId }) => activityId === id);
    return upload ? this.preview(context, upload, failure) : this.progress(context, report);
  }

  private async preview(context: Context, upload: Upload, failure: Failure | null, refusal?: string): Promise<string> {
    const preview = await this.previews.preview(context, upload);
    return this.views.fragment('import/preview', {
      ...previewView(preview, upload.choices, failure),
      ...cardHeading(upload),
      actor: context.actor,
      tables: offeredTables(context, await this.model.current(context)),
      refusal,
    });
  }

  private async progress(context: Context, report: ActivityReport): Promise<string> {
    const { fileName, upload } = report.activity.request as ImportRequest;
    const notes = report.log.filter(({ level }) => level === 'info');
    const recordsetIds = report.recordsets.map(({ id }) => id);
    const [files] = await importFilesOf(context.db, recordsetIds);
    const model = await this.model.current(context);
    return this.views.fragment('import/progress', {
      ...reportView(report, model, context.actor),
      ...(upload ? cardHeading({ ...upload, fileName }) : { fileName }),
      actor: context.actor,
      // The log's last line gives the count.
      summary: notes.at(-1)?.message,
      notes: notes.slice(0, -1),
      warnings: report.log.filter(({ level }) => level === 'warning'),
      files,
      readers: readersToRun(context, model, files?.tableId),
    });
  }
}

/** The tables that the import has left behind. One that it pushes to runs by itself. */
function readersToRun({ actor }: Context, model: Definitions, tableId?: number): TableDefinition[] {
  const reads = ({ sourceId, type, enabled }: Pipe): boolean => sourceId === tableId && enabled && type !== 'push';
  return tablesByName(model).filter(
    (table) =>
      table.enabled &&
      !table.exports &&
      table.storageType !== 'inMemory' &&
      table.pipes.some(reads) &&
      may(actor, 'change', table),
  );
}

export function cardHeading({ id, fileName, file }: Pick<Upload, 'id' | 'fileName' | 'file'>): object {
  return { uploadId: id, fileName, size: sizeInWords(file.size) };
}
