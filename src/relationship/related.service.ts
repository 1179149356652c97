import { Injectable } from '@nestjs/common';
import { auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { readableAttributes, UID, type Attribute } from '../engine/model.js';
import { shown } from '../engine/reading/shown.js';
import { linkOf, linksFrom, linksTo, type Link } from '../engine/relations/links.js';
import { readReferrers } from '../engine/relations/referrers.js';
import { searchTargets, type Offer } from '../engine/relations/search.js';
import { displayNames } from '../engine/relations/targets.js';
import { tableWithId } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { may } from '../platform/permissions.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { isNumber } from '../platform/value-type.js';

export const RELATED_SHOWN = 10;
const MOST_COLUMNS = 5;
const LONGEST_SEARCH = 200;

interface Column {
  readonly name: string;
  readonly isNumber: boolean;
  readonly show: (value: string | null | undefined) => string | null;
}

export interface RelatedList {
  readonly link: Link;
  readonly total: number;
  readonly columns: readonly Column[];
  /** The values are as they are shown. */
  readonly records: readonly { readonly uid: string; readonly values: readonly (string | null)[] }[];
}

/** Follows relationships from a record, in both directions. */
@Injectable()
export class RelatedService {
  constructor(private readonly model: ModelService) {}

  /** The records that a foreign key could name. */
  async search(
    context: Context,
    tableId: number,
    attributeId: number,
    text: string,
  ): Promise<{ offers: Offer[]; hasMore: boolean }> {
    const model = await this.model.current(context);
    const link = linkOf(model, tableWithId(model, tableId), attributeId);
    if (!link) throw new NotFoundError('That attribute is no longer a foreign key.');
    if (text.length > LONGEST_SEARCH) throw new UserError(`A search can have up to ${LONGEST_SEARCH} characters.`);
    return searchTargets(context, model, link, text);
  }

  /** The records that refer to this one: the first page for each relationship, or one `page` of one. */
  async referrers(
    context: Context,
    tableId: number,
    uid: number,
    page?: { relationshipId: number; skip: number },
  ): Promise<RelatedList[]> {
    const model = await this.model.current(context);
    const links = linksTo(model, tableWithId(model, tableId)).filter(
      ({ id, table }) => may(context.actor, 'view', table) && (!page || id === page.relationshipId),
    );
    const lists: RelatedList[] = [];
    for (const link of links) {
      const attributeIds = columnsOf(link).map(({ id }) => id);
      const asked = { attributeIds, skip: page?.skip ?? 0, size: RELATED_SHOWN };
      const { attributes, total, records } = await readReferrers(context, link, uid, asked);
      const columns: Column[] = [];
      for (const [at, attribute] of attributes.entries()) {
        const onward = linksFrom(model, link.table).find(
          ({ foreignKey }) => foreignKey.id === attribute.id && foreignKey.type === attribute.type,
        );
        const names =
          onward &&
          (await displayNames(
            context,
            model,
            onward,
            records.map(({ values }) => values[at]),
          ));
        columns.push({
          name: attribute.name,
          isNumber: isNumber(attribute.type) && !names,
          show: (value: string | null | undefined): string | null =>
            (value != null ? names?.get(value)?.name : undefined) ?? shown(attribute, value, model.system),
        });
      }
      const shownRecords = records.map((record) => ({
        uid: record.uid,
        values: columns.map(({ show }, at) => show(record.values[at])),
      }));
      lists.push({ link, total, columns, records: shownRecords });
    }
    return lists;
  }
}

/** What tells the records apart comes first. The foreign key is the same in all of them. */
function columnsOf({ table, foreignKey }: Link): Attribute[] {
  const audited = auditAttributesOf(table);
  const rank = ({ displayName, primaryKey }: Attribute): number => (displayName ? 0 : primaryKey ? 1 : 2);
  const all = readableAttributes(table);
  const others = all.filter((each) => each !== foreignKey && each !== UID && !audited.has(each));
  return others.length > 0 ? others.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_COLUMNS) : [foreignKey];
}
