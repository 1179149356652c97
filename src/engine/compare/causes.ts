import { In } from 'typeorm';
import type { Database } from '../../platform/database/database.js';
import { may } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import type { Table } from '../model.js';
import { Recordset } from '../recordsets/recordset.entity.js';
import { isWithinSql } from '../recordsets/within.js';
import { isInMemory } from '../runs/sources.js';
import type { Extent } from '../storage/pin.js';
import type { Comparison } from './comparison.js';
import { definitionChanges, type DefinitionChange, type StoredDefinition } from './definition-changes.js';

const MOST_NAMED = 5;

/** The recordsets that one side has and the other lacks. */
export interface OwnRecordsets {
  readonly count: number;
  /** The first few: runs and imports before manual changes, and the newest first. */
  readonly named: readonly Recordset[];
}

/** What differs in the compared table, or in one that fed it. */
export interface Cause {
  readonly table: Table;
  /** The table that read it. Null for the compared one. */
  readonly reader: Table | null;
  readonly before: OwnRecordsets;
  readonly after: OwnRecordsets;
  readonly definitions: readonly DefinitionChange[];
  /** The newest run or import on each side, where those differ. */
  readonly ends: { readonly from: number; readonly to: number } | null;
  /** Its definitions and inputs are not for this user to see. */
  readonly isWithheld: boolean;
}

/** Why the sides may differ: the table's own recordsets and definitions, and then upstream through each input that differs. */
export async function readCauses(comparison: Comparison): Promise<Cause[]> {
  const { context, model, before, after } = comparison;
  const { db, actor } = context;
  const causes: Cause[] = [];
  const visit = async (table: Table, reader: Table | null, was: Extent, is: Extent): Promise<void> => {
    const [from, to] = [await newestIn(db, table, was), await newestIn(db, table, is)];
    const pair = from && to && from.id !== to.id ? { from, to } : null;
    const isWithheld = pair !== null && !may(actor, 'inspect', table);
    causes.push({
      ...{ table, reader, isWithheld },
      before: await onlyIn(db, table, was, is),
      after: await onlyIn(db, table, is, was),
      definitions: pair && !isWithheld ? await changesBetween(db, pair.from, pair.to) : [],
      ends: pair && { from: pair.from.id, to: pair.to.id },
    });
    if (!pair || isWithheld) return;
    for (const read of pair.to.reads) {
      const earlier = pair.from.reads.find(({ pipeId, tableId }) => pipeId === read.pipeId && tableId === read.tableId);
      const source = model.tables.get(read.tableId);
      // What an In Memory table read is listed among its reader's own.
      if (!earlier || !source || isInMemory(source) || !may(actor, 'view', source)) continue;
      const mayDiffer = source.collects !== undefined || earlier.fingerprint !== read.fingerprint;
      if (mayDiffer && !causes.some((cause) => cause.table.id === source.id)) await visit(source, table, earlier, read);
    }
  };
  await visit(comparison.table, null, before.pinned, after.pinned);
  return causes;
}

async function newestIn(db: Database, table: Table, extent: Extent): Promise<Recordset | null> {
  const [found] = await db.rows<{ id: number }>(sql`
    select id from millrace.recordset r where table_id = ${table.id} and kind <> 'manual' and ${isWithinSql(extent)}
    order by coalesce(ordered_at, completed_at) desc limit 1`);
  return found ? db.manager.findOneBy(Recordset, found) : null;
}

async function onlyIn(db: Database, table: Table, extent: Extent, other: Extent): Promise<OwnRecordsets> {
  const found = await db.rows<{ id: number; count: number }>(sql`
    select id, count(*) over ()::integer as count from millrace.recordset r
    where table_id = ${table.id} and ${isWithinSql(extent)} and not ${isWithinSql(other)}
    order by kind = 'manual', id desc limit ${MOST_NAMED}`);
  const recordsets = await db.manager.findBy(Recordset, { id: In(found.map(({ id }) => id)) });
  return { count: found[0]?.count ?? 0, named: found.flatMap(({ id }) => recordsets.filter((each) => each.id === id)) };
}

async function changesBetween(db: Database, from: Recordset, to: Recordset): Promise<DefinitionChange[]> {
  if (from.definitionId === to.definitionId) return [];
  const { before, after } = await db.row<Record<'before' | 'after', StoredDefinition>>(sql`
    select was.content as before, now.content as after from millrace.definition was, millrace.definition now
    where was.id = ${from.definitionId} and now.id = ${to.definitionId}`);
  return definitionChanges(before, after);
}
