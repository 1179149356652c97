import { stat } from 'node:fs/promises';
import { UserError } from '../platform/user-error.js';
import type { ScalarType } from '../platform/value-type.js';
import { withUnpacked } from './archives/unpack.js';
import { allColumns, type Column } from './columns.js';
import { drain } from './drain.js';
import { LoadPass, valueIn } from './load-pass.js';
import { type LoadPlan, planLoad } from './load-plan.js';
import { guessingFirst, openFile, type OpenFile, withColumns } from './open-table.js';
import type { ReadOptions } from './read-options.js';
import type { ReadRequest } from './table-reader.js';
import type { Evidence, NumberedRow, TableSource } from './table-source.js';

const SHOWN_ROWS = 8;
/** A file up to these sizes is read in about a second, so its preview rests on every row. */
const WHOLE_TEXT_BYTES = 8 * 1024 ** 2;
const WHOLE_WORKBOOK_BYTES = 2 * 1024 ** 2;

export interface PreviewColumn extends Column {
  /** Unknown while a problem stops the reading. */
  readonly type?: ScalarType;
}

export interface PreviewCell {
  /** As it would be stored or, if that is not known, as the file has it. */
  readonly text: string | null;
  readonly problem?: string;
}

/** How a file would be read. What a problem keeps from being known is absent. */
export interface Preview {
  format?: TableSource['format'];
  found: ReadOptions;
  offered: NonNullable<TableSource['offered']>;
  titles: readonly NumberedRow[];
  footer: readonly NumberedRow[];
  columns: readonly PreviewColumn[];
  rows: readonly { readonly line: number; readonly cells: readonly PreviewCell[] }[];
  /** Known where the whole file was read. */
  records?: number;
  notes: readonly string[];
  warnings: readonly string[];
  problem?: UserError;
}

/** Reads a file as a load would, or the start of a large one, and stores nothing. */
export async function previewTable(request: ReadRequest): Promise<Preview> {
  const preview: Preview = {
    found: {},
    offered: {},
    titles: [],
    footer: [],
    columns: [],
    rows: [],
    notes: [],
    warnings: [],
  };
  try {
    await withUnpacked(request, (unpacked) =>
      guessingFirst(async (evidence) => fill(preview, await openFile(unpacked, evidence), evidence)),
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    preview.problem = error;
  }
  return preview;
}

async function fill(preview: Preview, file: OpenFile, evidence: Evidence): Promise<void> {
  const { source, request, footer, chosen } = file;
  preview.format = source.format;
  preview.titles = source.titles ?? [];
  preview.offered = { ...source.offered, entry: request.entries?.all };
  preview.found = {
    ...source.found,
    entry: request.entries?.chosen,
    timeZone: chosen.timeZone?.name,
    dateFormat: chosen.datePattern?.text,
  };
  const columns = allColumns(source, request, []);
  preview.columns = columns;
  const first = await firstRows(source);
  const show = (plan?: LoadPlan): void => {
    const plans = new Map(plan?.columns.map((each) => [each.index, each]));
    const isShown = ({ unnamed, index }: Column): boolean =>
      !unnamed || plans.get(index)?.attribute !== undefined || first.some(({ cells }) => cells[index]);
    preview.columns = columns
      .filter(isShown)
      .map((column) => ({ ...column, type: (plans.get(column.index) ?? column).attribute?.type }));
    preview.rows = first.map(({ line, cells }) => ({
      line,
      cells: preview.columns.map(({ index }): PreviewCell => {
        const columnPlan = plans.get(index);
        const value = columnPlan ? valueIn(cells, columnPlan) : cells[index] || null;
        return typeof value === 'object' && value
          ? { text: cells[index] ?? '', problem: value.reason }
          : { text: value };
      }),
    }));
  };
  show();
  try {
    const table = withColumns(file);
    const plan = await planLoad(table, evidence);
    show(plan);
    preview.notes = plan.notes;
    const { size } = await stat(request.path);
    if (size > (source.format === 'excel' ? WHOLE_WORKBOOK_BYTES : WHOLE_TEXT_BYTES)) return;
    const pass = new LoadPass(table, plan);
    await drain(pass.rows());
    preview.records = pass.records;
  } finally {
    preview.footer = footer?.finding?.rows ?? [];
    preview.found = { ...preview.found, footerRows: footer?.finding?.rows.length };
    preview.warnings = [...(source.warnings?.() ?? []), ...file.warnings];
    if (footer?.finding?.warning && preview.footer.length === 0)
      preview.warnings = [...preview.warnings, footer.finding.warning];
  }
}

/** A problem among them is met again by the reading that follows, once the columns can be shown. */
async function firstRows(source: TableSource): Promise<NumberedRow[]> {
  const first: NumberedRow[] = [];
  try {
    await drain(source.batches(), ({ rows, lines }) => {
      for (const [at, cells] of rows.entries()) {
        if (cells.length > 0 && first.length < SHOWN_ROWS) first.push({ cells, line: lines[at] ?? 0 });
      }
      return first.length === SHOWN_ROWS;
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
  return first;
}
