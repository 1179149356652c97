import { Injectable } from '@nestjs/common';
import { queueActivity } from '../engine/activity/perform.js';
import { findLosses } from '../engine/publishing/losses.js';
import { publishTable, unpublishTable } from '../engine/publishing/publish.js';
import { publicationOf } from '../engine/publishing/status.js';
import type { ModelSource } from '../engine/publishing/with-published.js';
import { ProblemsError } from '../engine/problem.js';
import { fitsShape, shapeOf } from '../engine/storage/shape.js';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { sql } from '../platform/sql.js';
import { tableWithId, type Definitions, type TableDefinition } from './definitions.js';
import { auditEntryOf, differencesBetween, isVisible, type Difference } from './differences.js';
import { requireIntegrity } from './integrity.js';
import { loadModel } from './load.js';
import { ATTRIBUTE_TYPE, TABLE_TYPE } from './object-types.js';
import { followRenames } from './renames.js';
import { storeDifferences } from './store.js';

export interface ModelChange {
  /** Gives the model as it should be. It runs under the model's lock, in the change's transaction. */
  edit(model: Definitions, db: Database): Promise<Edited>;
  /** A last look, once renames have been followed. It may refuse by throwing. */
  review?(before: Definitions, after: Definitions): void;
  /** `now` makes publishing part of the transaction; `later` leaves it to a worker. */
  readonly publish: 'now' | 'later';
}

export interface Edited {
  readonly model: Definitions;
  /** Tables that were written whole, in which no expression is to be rewritten. */
  readonly verbatim?: ReadonlySet<number>;
}

/** The one way to read the model, and the one way to change it. */
@Injectable()
export class ModelService {
  private known: Definitions = new Map();

  readonly source: ModelSource<Definitions> = async (db) => (this.known = await loadModel(db, this.known));

  current(context: Context): Promise<Definitions> {
    requirePrivilege(context, 'view');
    return this.source(context.db);
  }

  async table(context: Context, id: number): Promise<TableDefinition> {
    return tableWithId(await this.current(context), id);
  }

  /** Checks, stores, audits and publishes a change, all or nothing, and gives what it changed. */
  change(context: Context, change: ModelChange): Promise<Difference[]> {
    requirePrivilege(context, 'design');
    return inTransaction(context, async (locked) => {
      await locked.db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.model}, 0)`);
      const before = await this.source(locked.db);
      const edited = await change.edit(before, locked.db);
      requireIntegrity(before, edited.model);
      const after = followRenames(before, edited.model, edited.verbatim ?? new Set());
      change.review?.(before, after);
      const differences = differencesBetween(before, after);
      await storeDifferences(locked.db, differences);
      await audit(locked, ...differences.filter(isVisible).map(auditEntryOf));
      for (const { action, table } of differences.filter(({ type }) => type === TABLE_TYPE)) {
        const old = before.get(table.id);
        // A deleted attribute cannot be corrected afterwards, so whether it holds values is settled here.
        const deletes = differences.some(
          (each) => each.action === 'delete' && each.type === ATTRIBUTE_TYPE && each.table === table,
        );
        if (action === 'delete') await unpublishTable(locked.db, table);
        else if (change.publish === 'now' || deletes) await publishNow(locked.db, table, old);
        else if (!old || !fitsShape(table, shapeOf(old))) await publishLater(locked, table);
      }
      return differences.filter(isVisible);
    });
  }
}

/** A refusal may be about an attribute that the change deletes, so it is described with those put back. */
async function publishNow(db: Database, table: TableDefinition, old: TableDefinition | undefined): Promise<void> {
  try {
    await publishTable(db, table);
  } catch (error) {
    if (!(error instanceof ProblemsError)) throw error;
    const named = { ...table, attributes: [...table.attributes, ...(old?.attributes ?? [])] };
    throw new ProblemsError(`${table.name} was not changed.`, error.problems, () => named);
  }
}

/** A loss is refused at once, beside its field. The worker looks again under its lock. */
async function publishLater(context: Context, table: TableDefinition): Promise<void> {
  if ((await publicationOf(context.db, table)).status === 'published') return;
  const losses = await findLosses(context.db, table);
  if (losses.length > 0) throw new ProblemsError(`${table.name} was not changed.`, losses, () => table);
  await queueActivity(context, { kind: 'publish', title: table.name, tableId: table.id, request: {} });
}
