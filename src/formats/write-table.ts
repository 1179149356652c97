import type { TableWriter } from './export/export-format.js';
import { writeCsv } from './export/write-csv.js';
import { writeJson } from './export/write-json.js';

export type { ExportAttribute, TextRow } from './export/export-format.js';

export interface ExportFormat {
  readonly label: string;
  readonly extension: string;
  readonly mediaType: string;
  readonly write: TableWriter;
}

/** Loaded on first need, so that commands start fast. */
const writeWorkbook: TableWriter = async function* (...table) {
  yield* (await import('./export/write-workbook.js')).writeWorkbook(...table);
};

export const EXPORT_FORMATS = {
  csv: { label: 'CSV', extension: 'csv', mediaType: 'text/csv; charset=utf-8', write: writeCsv },
  xlsx: {
    label: 'Excel',
    extension: 'xlsx',
    mediaType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    write: writeWorkbook,
  },
  json: { label: 'JSON', extension: 'json', mediaType: 'application/json; charset=utf-8', write: writeJson },
} as const satisfies Record<string, ExportFormat>;
