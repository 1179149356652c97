import { Injectable } from '@nestjs/common';
import type { Datasource } from '../datasource/datasource.type.js';
import { DatasourcesService } from '../datasource/datasources.service.js';
import type { ExporterKind } from '../engine/exporting/exporter.js';
import type { Consignment, Exporters } from '../engine/exporting/exporters.js';
import type { Definitions } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { counted, formatCount } from '../platform/wording.js';
import { DATABASE_EXPORTER_TYPE, type DatabaseExporter } from './database/database-exporter.type.js';
import { FILE_EXPORTER_TYPE, type FileExporter } from './file/file-exporter.type.js';
import { FileSender } from './file/file-sender.service.js';
import { HTTP_EXPORTER_TYPE, type HttpExporter } from './http/http-exporter.type.js';
import { sendRequests } from './http/send-requests.js';

const TYPES: Record<ExporterKind, ObjectType> = {
  file: FILE_EXPORTER_TYPE,
  database: DATABASE_EXPORTER_TYPE,
  http: HTTP_EXPORTER_TYPE,
};

/** Takes a run's computed records to where each kind of exporter sends them. */
@Injectable()
export class ExportersService implements Exporters {
  constructor(
    private readonly datasources: DatasourcesService,
    private readonly files: FileSender,
  ) {}

  async send(context: Context, consignment: Consignment): Promise<string> {
    const { exporter, tracker } = consignment;
    const model = consignment.model as Definitions;
    const problems = TYPES[exporter.exports].problems?.(model, exporter) ?? [];
    if (problems.length > 0) throw new UserError(problems.map(({ message }) => message).join(' '));
    if (exporter.exports === 'file') return this.files.send(context, consignment, exporter as FileExporter);
    const { datasourceId } = exporter as DatabaseExporter | HttpExporter;
    const datasource = model.datasources.get(datasourceId ?? 0) as Datasource;
    if (exporter.exports === 'http') {
      const client = await this.datasources.http(context, model, datasource);
      const failed = await sendRequests(consignment, exporter as HttpExporter, client);
      return `sent to ${datasource.name}${failed > 0 ? `, of which ${formatCount(failed)} failed` : ''}`;
    }
    const changed = await this.datasources.withDatabase(context, datasource, tracker.signal, (session) =>
      consignment.withParameters(datasource.timeZone, (statement) => session.write(statement)),
    );
    return `sent to ${datasource.name}, which reports ${counted(changed, 'row')} affected`;
  }
}
