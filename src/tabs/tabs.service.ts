import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { configurationEntries } from '../audit/search.js';
import { isComputed, type Problem } from '../engine/model.js';
import { reportedPublication, type Publication } from '../engine/publishing/status.js';
import type { ShownLoss } from '../model/data-loss.js';
import { tableWithId, type Definitions } from '../model/definitions.js';
import { documentOf, referencesOf, tableDocument, tableIn } from '../model/documents.js';
import { locate, partsOf, type Located } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { privilegeFor } from '../model/object-type.js';
import { isKindOfTable, objectsOf, typeOfTable } from '../model/object-types.js';
import type { Address } from '../model/objects.service.js';
import { problemsIn } from '../model/problems.js';
import { SecretFieldsService } from '../model/secret-fields.service.js';
import { inheritedBy, sharedBy } from '../permissions/inherited.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { fieldsOf, keyOf, nounOf, type Declaration, type Document } from '../property-tab/declaration.js';
import { asMeant } from '../property-tab/document.js';
import { stampOf, type Stamp } from '../property-tab/form.js';
import { sectionViews, type FieldProblem } from '../property-tab/tab-view.js';
import { lastRunOf } from '../table/last-run.js';
import { tableLists } from '../table/table-lists.js';
import { withListed } from './lists.js';

/** What the user has typed and not yet saved. */
export interface Draft {
  readonly document: Document;
  /** Absent where the draft is to start again from what is saved now, as after a conflict has been shown. */
  readonly opened?: Stamp;
  /** A secret has been typed, which no document shows. */
  readonly hasSecret?: boolean;
  readonly problems?: readonly FieldProblem[];
  /** Why a save was refused, where that is not about one of this tab's fields. */
  readonly refusal?: { readonly message: string; readonly details: readonly string[] };
  /** What the user must confirm before it is saved, and those fields' keys. */
  readonly confirmation?: {
    readonly keys: string;
    readonly risks: readonly string[];
    readonly losses?: readonly ShownLoss[];
  };
}

/** Gathers what a tab shows. */
@Injectable()
export class TabsService {
  constructor(
    private readonly model: ModelService,
    private readonly secrets: SecretFieldsService,
  ) {}

  /** `domId` keeps a tab's elements the same from one drawing to the next. */
  async view(
    context: Context,
    address: Address,
    draft?: Draft,
    domId = `tab-${randomBytes(4).toString('hex')}`,
  ): Promise<object> {
    requirePrivilege(context, 'design');
    const model = await this.model.current(context);
    const { type } = address;
    const { declaration } = type;
    const isSystem = type.collection === 'system';
    const isWholeTable = isKindOfTable(type);
    requirePrivilege(context, privilegeFor(type));
    const located = address.id === null ? null : locate(model, address.id);
    const root = address.id === null && type.list ? tableWithId(model, address.tableId ?? 0) : located?.root;
    for (const each of [root, located?.object]) if (each) requirePermission(context, 'view', each);
    const table = tableIn(root);
    const saved = located ? documentOf(model, located) : (type.proposal?.(objectsOf(type, table)) ?? {});
    const parent = table && type.list ? tableDocument(table) : {};
    const document = draft ? asMeant(declaration, draft.document, parent) : saved;
    const publication = located && table && (await reportedPublication(context.db, table));
    const all = located ? problemsOf(model, located, publication ?? undefined) : [];
    const own = all.filter(({ objectId }) => objectId === address.id);
    const [now, stamp] = [stampOf(declaration, document), stampOf(declaration, saved)];
    const stillThere = asFieldProblems(declaration, own).filter(({ key }) => now[key] === stamp[key]);
    const content = {
      domId,
      document,
      parent,
      references: referencesOf(model, type, document, table),
      problems: [...(draft?.problems ?? []), ...stillThere],
    };
    const opened = draft?.opened ?? stamp;
    return {
      declaration,
      domId,
      id: address.id,
      url: `/tabs/${declaration.name}/${isSystem ? 'configuration' : (address.id ?? 'new')}`,
      isSystem,
      title: located?.object.name ?? `New ${nounOf(declaration)}`,
      table,
      isComputed: table && isComputed(table),
      publication,
      opened,
      isDirty: draft?.hasSecret === true || Object.keys(now).some((key) => now[key] !== opened[key]),
      isDraft: draft !== undefined,
      secrets: located && (await this.secrets.states(context, located)),
      refusal: draft?.refusal,
      confirmation: draft?.confirmation,
      sections: sectionViews(withListed(model, type, located, all), content),
      errors: (isWholeTable ? all : own).map((problem) => ({ ...problem, place: placeIn(model, problem) })),
      inherited: located && inheritedBy(model, located),
      sharedBy: located && sharedBy(model, located),
      audit: located && (await configurationEntries(context, idsIn(located))),
      ...(table && isWholeTable && tableLists(model, table, all)),
      lastRun: table && isWholeTable && isComputed(table) && (await lastRunOf(context.db, table.id)),
      address: located && type.address?.(located.object),
      ...(located && (await type.tabData?.(context, model, located.object))),
    };
  }

  async publication(context: Context, tableId: number): Promise<Publication> {
    return reportedPublication(context.db, await this.model.table(context, tableId));
  }
}

function problemsOf(model: Definitions, { type, root }: Located, publication: Publication | undefined): Problem[] {
  const table = tableIn(root);
  const failure = publication?.status === 'failed' ? [publication.problem] : [];
  return [...failure, ...problemsIn(model, table ? typeOfTable(table) : type, root)];
}

export function asFieldProblems(declaration: Declaration, problems: readonly Problem[]): FieldProblem[] {
  return problems.flatMap(({ property, message, excerpt }) => {
    const field = fieldsOf(declaration).find((candidate) => candidate.property === property);
    return field ? [{ key: keyOf(field), message, excerpt }] : [];
  });
}

/** Such as "Owed · Expression". */
function placeIn(model: Definitions, { objectId, property }: Problem): string {
  const { type, object } = locate(model, objectId);
  const field = fieldsOf(type.declaration).find((candidate) => candidate.property === property);
  return [object.name, field?.label].filter(Boolean).join(' · ');
}

function idsIn({ type, root, object }: Located): number[] {
  return type.list ? [object.id] : partsOf(type, root).map((part) => part.object.id);
}
