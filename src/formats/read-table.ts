import { withUnpacked } from './archives/unpack.js';
import { LoadPass } from './load-pass.js';
import { planLoad } from './load-plan.js';
import { guessingFirst, openFile, optionsToKeep, withColumns } from './open-table.js';
import type { Load, ReadOutcome, ReadRequest, TableReader } from './table-reader.js';

export const readTable: TableReader = <Loaded>(request: ReadRequest, load: (load: Load) => Promise<Loaded>) =>
  withUnpacked(request, (unpacked) =>
    guessingFirst(async (evidence): Promise<ReadOutcome<Loaded>> => {
      const table = withColumns(await openFile(unpacked, evidence));
      const plan = await planLoad(table, evidence);
      const pass = new LoadPass(table, plan);
      const loaded = await load({
        attributes: plan.columns.flatMap(({ attribute }) => attribute ?? []),
        rows: pass.rows(),
      });
      const { records, rejections, firstLine, lastLine } = pass;
      const { source, footer } = table;
      return {
        loaded,
        records,
        rejections,
        firstLine,
        lastLine,
        notes: [...table.notes, ...plan.notes, ...pass.notes(), ...(footer?.notes() ?? [])],
        warnings: [...(source.warnings?.() ?? []), ...table.warnings, footer?.finding?.warning ?? []].flat(),
        found: { ...source.found, entry: unpacked.entries?.chosen },
        kept: optionsToKeep(request, table),
      };
    }, !request.loadsOnce),
  );
