import { isDeepStrictEqual } from 'node:util';
import { byId, type Problem } from '../engine/model.js';
import { placeOf, ProblemsError } from '../engine/problem.js';
import { consentOf, isConfirmed, noteConsent, tokenOf, type Confirmed } from '../engine/publishing/consent.js';
import { findRecordsLost } from '../engine/publishing/deleted-tables.js';
import { findLosses, keyLosses, type Loss } from '../engine/publishing/losses.js';
import { shapeOf } from '../engine/storage/shape.js';
import { storedTable } from '../engine/storage/stored-table.js';
import { lockShape } from '../engine/storage/table-locks.js';
import { audit } from '../platform/audit/audit.js';
import type { Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { counted, formatCount } from '../platform/wording.js';
import { nounOf } from '../property-tab/declaration.js';
import type { Definitions, TableDefinition } from './definitions.js';
import type { Difference } from './differences.js';
import { find } from './locate.js';
import { usersOf } from './used-by.js';

const MOST_DEPENDANTS = 20;

/** A loss, as a person is asked about it. */
export interface ShownLoss extends Loss {
  /** Such as "Stock, attribute Qty". */
  readonly place: string;
  /** What uses the attribute or the table. */
  readonly dependants: readonly string[];
  readonly confirmed: boolean;
}

/** The change is sound, but would lose stored values. `losses` has them all, also those already confirmed. */
export class DataLossError extends UserError {
  constructor(
    readonly losses: readonly ShownLoss[],
    readonly differences: readonly Difference[] = [],
    message = 'It would lose stored values, and that has not been confirmed. Nothing was changed.',
  ) {
    super(message, losses.map(describeLoss));
  }
}

/** For a form to post back, as words, once a person has confirmed them. */
export function tokensOf(losses: readonly Loss[]): string {
  return losses.map(tokenOf).join(' ');
}

export function describeLoss({ place, message, dependants }: ShownLoss): string {
  return `${place}: ${message}${dependants.length > 0 ? ` It is used by: ${dependants.join('; ')}.` : ''}`;
}

/**
 * What publishing the table would lose. It also notes consent to that, so the caller must refuse, and so undo the note,
 * unless each loss is `confirmed`. One that is already waiting to be published was confirmed when it was saved.
 */
export async function reviewChange(
  { db, actor }: Context,
  before: Definitions,
  table: TableDefinition,
  confirmed: Confirmed,
): Promise<ShownLoss[]> {
  // Read first, so that any write during the search makes publishing search again.
  const { shape, dataVersion } = await storedTable(db, table.id);
  const { columns } = shapeOf(table);
  const keepsAll = shape.columns.every((stored) => columns.some((each) => isDeepStrictEqual(each, stored)));
  const earlier = await consentOf(db, table.id);
  if (keepsAll && !earlier) return [];
  const losses = keepsAll ? [] : await findLosses(db, table);
  const named = withOldAttributes(before, table);
  const refused = await keyLosses(db, table, losses);
  if (refused.length > 0) throw new ProblemsError(`${table.name} was not changed.`, refused, () => named);
  const agreed = losses.map((loss) => {
    const given = earlier?.losses.find(({ objectId }) => objectId === loss.objectId);
    const attribute = given?.attribute ?? byId(named.attributes.toReversed(), loss.objectId);
    return {
      ...loss,
      attribute,
      actorName: given && isConfirmed(loss, [tokenOf(given)]) ? given.actorName : actor.name,
    };
  });
  await noteConsent(db, table.id, { columns, dataVersion, losses: agreed });
  const waiting = (earlier?.losses ?? []).map(tokenOf);
  return losses.filter((loss) => !isConfirmed(loss, waiting)).map((loss) => shown(before, named, loss, confirmed));
}

/** It locks the table, so that nothing is added between the count and the deletion. */
export async function reviewDeletion(
  { db }: Context,
  before: Definitions,
  table: TableDefinition,
  confirmed: Confirmed,
): Promise<ShownLoss[]> {
  await lockShape(db, table);
  return (await findRecordsLost(db, table)).map((loss) => shown(before, table, loss, confirmed));
}

export function auditLosses(
  context: Context,
  tables: readonly TableDefinition[],
  losses: readonly ShownLoss[],
): Promise<void> {
  const entries = tables.flatMap(({ id, kind, name }) =>
    losses
      .filter(({ tableId }) => tableId === id)
      .map(({ objectId, count, place }) => ({
        kind: 'configuration' as const,
        objectType: kind,
        objectId: id,
        objectName: name,
        // Without the examples: the audit outlives the data.
        summary: `Confirmed the loss of ${counted(count, objectId === id ? 'record' : 'value')} of ${place}`,
      })),
  );
  return audit(context, ...entries);
}

/** A message may be about an attribute that the change deletes. */
export function withOldAttributes(before: Definitions, table: TableDefinition): TableDefinition {
  return { ...table, attributes: [...table.attributes, ...(before.tables.get(table.id)?.attributes ?? [])] };
}

function shown(before: Definitions, table: TableDefinition, loss: Loss, confirmed: Confirmed): ShownLoss {
  return {
    ...loss,
    place: placeOf(table, loss),
    dependants: dependantsOf(before, table, loss),
    confirmed: isConfirmed(loss, confirmed),
  };
}

function dependantsOf(model: Definitions, table: TableDefinition, { objectId }: Problem): string[] {
  const located = find(model, objectId);
  const users = (located ? usersOf(model, located) : []).map(({ type, root, object }) => {
    const own = `${nounOf(type.declaration)} ${object.name}`;
    return type.list ? `${root.name}, ${own}` : own;
  });
  const more = users.length - MOST_DEPENDANTS;
  return [
    ...(table.databaseView ? [`the Database View ${table.databaseView}`] : []),
    ...users.slice(0, MOST_DEPENDANTS),
    ...(more > 0 ? [`${formatCount(more)} more`] : []),
  ];
}
