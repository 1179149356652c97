import { Injectable } from '@nestjs/common';
import { ringThrough } from '../engine/analysis/order.js';
import { fitsShape } from '../engine/storage/shape.js';
import type { StoredTable } from '../engine/storage/stored-table.js';
import { FILE_TABLE_TYPE } from '../file-table/file-table.type.js';
import { byName, isTable, type Definitions, type RootObject } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { privilegeFor, type ObjectType } from '../model/object-type.js';
import { rootsOf } from '../model/object-types.js';
import { isTouched, problemsIn } from '../model/problems.js';
import { FILE_TYPES } from '../model/registry.js';
import type { Context } from '../platform/context.js';
import { nameKey } from '../platform/names.js';
import { viewable } from '../platform/permissions.js';
import { sql } from '../platform/sql.js';
import { summaryOf } from '../records/table-summary.js';
import { TABLE_TYPE } from '../table/table.type.js';
import { everyView, standsInForViews, type ListedView } from '../view/listed-views.js';

export interface Listed {
  readonly id: number;
  readonly name: string;
  readonly type: ObjectType;
  readonly applicationId: number | null;
  readonly kind: string;
  readonly icon: string;
  readonly computed?: boolean;
  /** Its screen in the centre, where it has one. */
  readonly address: string | undefined;
  readonly hasErrors: boolean;
  readonly views: readonly ListedView[];
}

@Injectable()
export class RepositoryService {
  /** The last model in which each object had no errors. */
  private readonly soundIn = new WeakMap<RootObject, Definitions>();

  constructor(private readonly model: ModelService) {}

  /** The root objects that the actor has a use for and whose names hold every word of `search`, by type and name. */
  async objects(context: Context, search = ''): Promise<Listed[]> {
    const model = await this.model.current(context);
    const failed = await context.db.rows<Pick<StoredTable, 'id' | 'failure'>>(
      sql`select id, failure from millrace.stored_table where failure is not null`,
    );
    const failures = new Map(failed.map(({ id, failure }) => [id, failure]));
    const matches = matching(search);
    const designs = context.actor.privileges.includes('design');
    const viewsOf = (root: RootObject): ListedView[] =>
      designs && isTable(root)
        ? viewable(context.actor, everyView(root)).filter((view) => matches(root) || matches(view))
        : [];
    return FILE_TYPES.filter((type) => hasData(type) || context.actor.privileges.includes(privilegeFor(type))).flatMap(
      (type) =>
        viewable(context.actor, byName(rootsOf(type, model)))
          .filter((root) => designs || standsInForViews(model, root.applicationId))
          .filter((root) => matches(root) || viewsOf(root).length > 0)
          .map((root) => {
            const failure = failures.get(root.id);
            const { label, icon } = type.declaration;
            return {
              ...{ id: root.id, name: root.name, type, applicationId: root.applicationId ?? null, kind: label, icon },
              ...(isTable(root) && hasData(type) && summaryOf(root)),
              address: type.address?.(root),
              views: viewsOf(root),
              ...(!designs && { computed: false, kind: label, icon }),
              hasErrors:
                designs &&
                ((failure && isTable(root) && fitsShape(root, failure.shape)) || this.isFaulty(model, type, root)),
            };
          }),
    );
  }

  /** The tree reloads after every save. A sound object can only go wrong through itself, what it uses, or a ring. */
  private isFaulty(model: Definitions, type: ObjectType, root: RootObject): boolean {
    const known = this.soundIn.get(root);
    if (known === model) return false;
    const isInRing = isTable(root) && root.pipes.some((pipe) => ringThrough(model, root, pipe));
    const faulty =
      (!known || isInRing || isTouched(known, model, type, root)) && problemsIn(model, type, root).length > 0;
    if (faulty) this.soundIn.delete(root);
    else this.soundIn.set(root, model);
    return faulty;
  }
}

export function matching(search: string): (object: { readonly name: string }) => boolean {
  const words = nameKey(search).split(/\s+/);
  return ({ name }) => words.every((word) => nameKey(name).includes(word));
}

/** Collectors and exporters are kinds of table too, but part of the modelling. */
export function hasData(type: ObjectType): boolean {
  return type === TABLE_TYPE || type === FILE_TABLE_TYPE;
}
