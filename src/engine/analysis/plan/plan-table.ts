import { join, sql, type Sql } from '../../../platform/sql.js';
import { columnType } from '../../../platform/value-type.js';
import { pullPipes, storedAttributes } from '../../model.js';
import { withUidsSql } from '../../recordsets/uids.js';
import { column } from '../../storage/physical.js';
import type { CheckedTable } from '../checked-table.js';
import { typeInfo } from '../table-types.js';
import type { Base } from './base.js';
import { over } from './clauses.js';
import { expectData } from './data-expected.js';
import type { SplitBy } from './part.js';
import type { PipeInput } from './pipe-reader.js';
import { Planner, type PlanOptions } from './planner.js';
import { supersedingColumns } from './superseding.js';

export interface Plan extends Pick<Planner, 'probes' | 'routines' | 'tallies'>, Pick<Base, 'placesOf'> {
  /** Gives the columns that `Built` describes. It needs the `routines`. */
  readonly statement: Sql;
  readonly hasSource: boolean;
  readonly uidsAt: number | undefined;
  /** No position is greater; or they count the records; or only a look at them tells. */
  readonly lastPosition: number | 'records' | 'unknown';
  /** How it could be divided among statements that share nothing. */
  readonly splitsBy: SplitBy | undefined;
  /** The look-ups that need no grouping if these attributes are unique in their sources. */
  readonly groupedKeys: ReadonlyMap<number, readonly number[]>;
  /** It is a Merge that needs no grouping if its pipes' keys are unique. */
  readonly couldJoin: boolean;
  /** It is a Merge of one pipe whose aggregates PostgreSQL's own workers can share. */
  readonly onlyTotals: boolean;
  /** How many records it must give, where that is known beforehand. */
  readonly records: number | undefined;
  /** It moves to and fro within sets, which is slow once they are in a temporary file. */
  readonly readsByPosition: boolean;
}

/** One statement that computes the whole recordset. */
export function planTable(checked: CheckedTable, inputs: readonly PipeInput[], options: PlanOptions): Plan {
  const { table } = checked;
  const planner = new Planner(checked, inputs, options);
  const { base, layers, lookups, probes, routines, tallies } = planner;
  for (const input of inputs.filter(({ pipe }) => pipe.dataExpected)) expectData(planner, input);
  const isLast = planner.computeRecord();
  const superseding =
    table.supersedePipeId === null
      ? []
      : supersedingColumns(planner, table.supersedePipeId, planner.steps.value('retireWhen'));
  const keep = layers.condition(planner.steps.value(table));
  const stored = storedAttributes(table).map(
    (each) => sql`(${planner.steps.value(each)})::${columnType(each)} as ${column(each.id)}`,
  );
  const isNumbered = base.order === undefined && layers.order.length === 1;
  const hasSource = base.hasSource || !isNumbered;
  const position = isNumbered ? sql`_position` : sql`row_number() ${over([], layers.order)} as _position`;
  const selected = [position, ...(hasSource ? [sql`_source`] : []), ...stored, ...superseding];
  const records = layers.write(
    base.relation(),
    (below) => sql`select ${join(selected, sql`,\n  `)}\nfrom ${below} where ${isLast} and ${keep}`,
    base.isPlainScan,
  );
  const before = options.predecessor?.tableId === table.id && !options.rehearses ? options.predecessor : undefined;
  const statement = before ? withUidsSql(table, records, before) : records;
  const isDense = planner.keepsEveryRow && !base.hasGaps;
  return {
    ...{ statement, probes, routines, tallies, hasSource },
    placesOf: base.placesOf,
    uidsAt: before?.dataVersion,
    lastPosition: isNumbered ? (base.lastPosition ?? (isDense ? 'records' : 'unknown')) : 'records',
    splitsBy: layers.keepsWithin(base.partition) ? base.splitsBy : undefined,
    groupedKeys: lookups.groupedKeys(),
    couldJoin: base.sets?.couldJoin ?? false,
    onlyTotals:
      typeInfo(table).merges && pullPipes(table).length === 1 && !base.sets?.isHeldAsList && base.order === undefined,
    records: planner.keepsEveryRow ? base.rows : undefined,
    readsByPosition: base.sets?.isReadByPosition ?? false,
  };
}
