import { findColumns } from './columns.js';
import { openDelimited } from './delimited/open-delimited.js';
import { LoadPass, WrongGuess } from './load-pass.js';
import { type LoadPlan, type OpenTable, planLoad } from './load-plan.js';
import type { Load, ReadOptions, ReadOutcome, ReadRequest, TableReader } from './table-reader.js';
import type { Spelling } from './values/conversion.js';
import { datePattern } from './values/date-pattern.js';

export const readTable: TableReader = async <Loaded>(request: ReadRequest, load: (load: Load) => Promise<Loaded>) => {
  const chosen = chosenSpelling(request.options);
  const source = await openDelimited(request);
  const notes = [...source.notes];
  const table: OpenTable = { request, source, chosen, columns: findColumns(source, request, notes) };

  const loadBy = async (plan: LoadPlan): Promise<ReadOutcome<Loaded>> => {
    const pass = new LoadPass(table, plan);
    const loaded = await load({
      attributes: plan.columns.flatMap(({ attribute }) => attribute ?? []),
      rows: pass.rows(),
    });
    const { records, firstLine, lastLine } = pass;
    return {
      loaded,
      records,
      firstLine,
      lastLine,
      notes: [...notes, ...plan.notes, ...pass.notes()],
      warnings: pass.warnings(),
    };
  };

  try {
    return await loadBy(await planLoad(table, 'firstRows'));
  } catch (error) {
    if (!(error instanceof WrongGuess)) throw error;
    return loadBy(await planLoad(table, 'wholeFile'));
  }
};

function chosenSpelling({ decimal, dateFormat }: ReadOptions): Spelling {
  const pattern = dateFormat ? datePattern(dateFormat) : undefined;
  return { ...(decimal && { decimal }), ...(pattern && { datePattern: pattern, dateOrder: pattern.order }) };
}
