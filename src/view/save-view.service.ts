import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { MarkedError, readMarked } from '../engine/reading/read-screen.js';
import type { Screen } from '../engine/reading/screen.js';
import { FILTER_TYPE, type FilterDefinition } from '../filter/filter.type.js';
import { tableWithId, type Definitions, type ModelObject, type Plain } from '../model/definitions.js';
import { withObject } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import type { ChildType } from '../model/object-type.js';
import { newObject, objectsOf } from '../model/object-types.js';
import { newObjectId } from '../model/store.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { findNamed, MAX_NAME_LENGTH } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { NAME } from '../property-tab/kinds/simple.js';
import { savedScreen } from '../records/saved-screen.js';
import { readAddress, screenAt } from '../records/screens.service.js';
import type { SortOrderEntity } from '../sort-order/sort-order.entity.js';
import { SORT_ORDER_TYPE } from '../sort-order/sort-order.type.js';
import type { DisplayType } from './display-types.js';
import type { ViewDefinition } from './resolve.js';
import { VIEW_TYPE } from './view.type.js';

/** Leaves room for a number after it. */
const STEM_LENGTH = MAX_NAME_LENGTH - 4;

@Injectable()
export class SaveViewService {
  constructor(private readonly model: ModelService) {}

  /** Makes a view that opens as the screen at `address` stands, with a filter and a sort order if it needs them. Gives its id. */
  async save(context: Context, address: string, typedName: string): Promise<number> {
    requirePrivilege(context, 'design');
    const { data: name, error } = NAME.safeParse(typedName);
    if (name === undefined) throw new UserError(`Name ${error.issues[0]?.message}`);
    const id = await newObjectId(context.db);
    await this.model.change(context, {
      publish: 'later',
      edit: async (model, db) => {
        const { place, state } = readAddress(address);
        const reading = await readMarked({ ...context, db }, model, screenAt(model, place), state);
        // A prompt needs no answer yet, since the view will ask again.
        const mistakes = reading.marks.filter(({ asks }) => !asks);
        if (mistakes.length > 0) throw new MarkedError(mistakes);
        return { model: await withView(db, model, savedScreen(reading, state), { id, name }) };
      },
    });
    return id;
  }
}

async function withView(
  db: Database,
  start: Definitions,
  screen: Screen,
  { id, name }: ModelObject,
): Promise<Definitions> {
  const table = tableWithId(start, screen.tableId);
  if (findNamed(table.views, name)) throw new UserError(`${table.name} already has a view named "${name}".`);
  let model = start;
  const sameOrNew = async <Child extends ModelObject>(
    type: ChildType<Child>,
    values: Partial<Child>,
  ): Promise<number> => {
    const others = objectsOf(type, table);
    const same = others.find((each) => isDeepStrictEqual({ ...each, ...values }, { ...each }));
    if (same) return same.id;
    const made = { ...values, id: await newObjectId(db), tableId: table.id, name: freeName(others, name) };
    model = withObject(model, type, newObject(type, made));
    return made.id;
  };
  const { backgroundFilter: filter, columns } = screen;
  const sort = screen.sort.map(withoutUnset);
  const origin = table.views.find((each) => each.id === screen.viewId);
  const view = newObject<ViewDefinition>(VIEW_TYPE, {
    ...{ id, name, tableId: table.id, defaultFilterId: screen.defaultFilterId, includeHistory: screen.history },
    displayType: screen.display as DisplayType,
    attributes: columns.map(withoutUnset),
    dataRange: screen.range === table.defaultDataRange ? null : screen.range,
    backgroundFilterId: filter && (await sameOrNew<FilterDefinition>(FILTER_TYPE, { filter })),
    filterIds: screen.filters.map((offered) => offered.id),
    defaultSortOrderId: sort.length > 0 ? await sameOrNew<Plain<SortOrderEntity>>(SORT_ORDER_TYPE, { sort }) : null,
    search: screen.search ?? null,
    showTotals: screen.display === 'grid' && (screen.totals ?? false),
    recordsViewId: (screen.recordColumns && origin?.recordsViewId) ?? null,
    formattingRules: screen.rules.filter(
      ({ attributeId }) => attributeId === null || columns.some((column) => column.attributeId === attributeId),
    ),
    actionIds: origin?.actionIds ?? [],
  });
  return withObject(model, VIEW_TYPE, view);
}

/** As a tab or a model file would store it. */
function withoutUnset<Row extends object>(row: Row): Row {
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value != null)) as Row;
}

function freeName(others: readonly ModelObject[], wanted: string): string {
  let name = wanted;
  for (let number = 2; findNamed(others, name); number++)
    name = `${Array.from(wanted).slice(0, STEM_LENGTH).join('')} ${number}`;
  return name;
}
