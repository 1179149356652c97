import { Injectable } from '@nestjs/common';
import { tableWithId, type AttributeDefinition, type ChildObject } from '../model/definitions.js';
import { locate, withObject } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { newObject } from '../model/object-types.js';
import { newObjectId } from '../model/store.js';
import { freeName } from '../new-table/outputs.js';
import type { Context } from '../platform/context.js';
import { findNamed } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { offersTo } from '../table/from-inputs.js';
import { ATTRIBUTE_TYPE } from '../table/table.type.js';

/** Changes to a table's lists that no one child's tab makes. */
@Injectable()
export class ArrangingService {
  constructor(private readonly model: ModelService) {}

  /** Puts a child where another of its list now stands. */
  async move(context: Context, id: number, placeOfId: number): Promise<void> {
    await this.model.change(context, {
      publish: 'later',
      edit: (model) => {
        const [moved, other] = [locate(model, id), locate(model, placeOfId)];
        if (!moved.type.list || moved.type !== other.type || moved.root !== other.root)
          throw new UserError(`${moved.object.name} can be moved only within its own list.`);
        const { order } = other.object as ChildObject;
        return Promise.resolve({ model: withObject(model, moved.type, { ...moved.object, order } as ChildObject) });
      },
    });
  }

  /** Adds the attributes that are offered under these keys. */
  async takeFromInputs(context: Context, tableId: number, keys: readonly string[]): Promise<void> {
    if (keys.length === 0) throw new UserError('Tick at least one attribute.');
    await this.model.change(context, {
      publish: 'later',
      edit: async (current, db) => {
        const offers = offersTo(current, tableWithId(current, tableId)).filter(({ key }) => keys.includes(key));
        if (offers.length < keys.length) throw new UserError('The table or its inputs have changed. Choose again.');
        let model = current;
        for (const { attribute } of offers) {
          const { attributes } = tableWithId(model, tableId);
          const name = freeName(attribute.name, (each) => findNamed(attributes, each) !== undefined);
          const values = { ...attribute, name, tableId, id: await newObjectId(db) };
          model = withObject(model, ATTRIBUTE_TYPE, newObject<AttributeDefinition>(ATTRIBUTE_TYPE, values));
        }
        return { model };
      },
    });
  }
}
