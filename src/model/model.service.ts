import { Injectable } from '@nestjs/common';
import type { ModelSource } from '../engine/publishing/with-published.js';
import { requireNoSilentOpening, requirePermitted } from '../permissions/review.js';
import { storeRestrictions } from '../permissions/stored.js';
import { audit } from '../platform/audit/audit.js';
import { inTransaction, requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { requirePermission } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { followConsequences } from './consequences.js';
import { withoutGone } from './dangling.js';
import { tableWithId, type Definitions, type TableDefinition } from './definitions.js';
import { auditEntryOf, differencesBetween, isVisible, shownTo, type Difference } from './differences.js';
import { requireIntegrity } from './integrity.js';
import { loadModel, type Loaded } from './load.js';
import { find } from './locate.js';
import { privilegeFor } from './object-type.js';
import { publishChanges, type Publishing } from './publish-changes.js';
import { followRenames } from './renames.js';
import { storeDifferences } from './store.js';

export interface ModelChange extends Publishing {
  /** Gives the model as it should be. It runs under the model's lock, in the change's transaction. */
  edit(model: Definitions, db: Database): Promise<Edited>;
  /** A last look, once renames have been followed. It may refuse by throwing. */
  review?(before: Definitions, after: Definitions): void;
  /** It changes only how something is drawn, as a drag does, and so is not audited. */
  readonly quiet?: true;
}

export interface Edited {
  readonly model: Definitions;
  /** The objects that a file wrote whole. No expression in them is rewritten, and no default is followed. */
  readonly verbatim?: ReadonlySet<number>;
}

/** The one way to read the model, and the one way to change it. */
@Injectable()
export class ModelService {
  private known: Loaded | undefined;

  readonly source: ModelSource<Definitions> = async (db) => (this.known = await loadModel(db, this.known)).model;

  current(context: Context): Promise<Definitions> {
    requirePrivilege(context, 'view');
    return this.source(context.db);
  }

  async table(context: Context, id: number): Promise<TableDefinition> {
    const table = tableWithId(await this.current(context), id);
    requirePermission(context, 'view', table);
    return table;
  }

  /** Checks, stores, audits and publishes a change, all or nothing, and gives what it changed. */
  change(context: Context, change: ModelChange): Promise<Difference[]> {
    requirePrivilege(context, 'design');
    return inTransaction(context, async (locked) => {
      await locked.db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.model}, 0)`);
      const before = await this.source(locked.db);
      const edited = await change.edit(before, locked.db);
      requirePermitted(context, before, edited.model);
      const released = withoutGone(edited.model);
      requireIntegrity(before, released);
      const verbatim = edited.verbatim ?? new Set();
      const after = await followConsequences(locked.db, before, followRenames(before, released, verbatim), verbatim);
      await requireNoSilentOpening(locked.db, before, after);
      change.review?.(before, after);
      const differences = differencesBetween(before, after);
      for (const { type } of differences) requirePrivilege(context, privilegeFor(type));
      await storeDifferences(locked.db, differences);
      await storeRestrictions(locked.db, before, after, differences);
      if (!change.quiet) await audit(locked, ...differences.filter(isVisible).map(auditEntryOf));
      await publishChanges(locked, before, differences, change);
      for (const { type, action, object } of differences) {
        await type.saved?.(locked, {
          model: after,
          before: action === 'create' ? undefined : find(before, object.id)?.object,
          after: action === 'delete' ? undefined : object,
        });
      }
      return shownTo(context.actor, differences);
    });
  }
}
