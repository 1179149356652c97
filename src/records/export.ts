import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Selection } from '../engine/reading/selection.js';
import { streamRecords } from '../engine/reading/stream.js';
import { EXPORT_FORMATS } from '../formats/write-table.js';
import type { Context } from '../platform/context.js';

export type ExportFormatName = keyof typeof EXPORT_FORMATS;

/** Streams the selected records to `output`, and ends it. */
export function exportRecords(
  { db }: Context,
  selection: Selection,
  format: ExportFormatName,
  output: Writable,
): Promise<void> {
  return streamRecords(db, selection, (batches) =>
    pipeline(EXPORT_FORMATS[format].write(selection.attributes, batches), output),
  );
}
