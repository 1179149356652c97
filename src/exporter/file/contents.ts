import type { ComputedRecord, Consignment } from '../../engine/exporting/exporters.js';
import type { TextRow } from '../../platform/database/database.js';
import { copyToCsv } from '../../records/copy-to-csv.js';
import type { FileExporter } from './file-exporter.type.js';
import { FILE_FORMATS } from './formats.js';
import { portionsOf } from './portions.js';

export interface FileContent {
  /** The record that its name and its mail are computed from, where they need one. */
  readonly first: ComputedRecord | null;
  /** Read it to the end before the next file is asked for. */
  readonly content: AsyncIterable<string | Uint8Array>;
  /** Known once it has been read. */
  records(): number;
}

/** What each of an export's files holds. A single CSV file is written as a download is. */
export async function* contentsOf(consignment: Consignment, exporter: FileExporter): AsyncGenerator<FileContent> {
  const { columns, isUniform } = consignment;
  const { timeZone } = consignment.model.system;
  if (exporter.format === 'csv' && isUniform) {
    yield {
      first: null,
      content: copyToCsv(columns, consignment.copied(), timeZone),
      records: (): number => consignment.records,
    };
    return;
  }
  for await (const { first, rows } of portionsOf(consignment.batches(), isUniform)) {
    let records = 0;
    async function* counting(): AsyncGenerator<TextRow[]> {
      for await (const batch of rows) {
        records += batch.length;
        yield batch;
      }
    }
    const content = FILE_FORMATS[exporter.format].write(columns, counting(), { timeZone, title: exporter.name });
    yield { first, content, records: (): number => records };
  }
}
