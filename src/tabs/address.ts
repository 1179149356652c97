import type { Request } from 'express';
import type { Definitions } from '../model/definitions.js';
import { locate } from '../model/locate.js';
import { isKindOfTable } from '../model/object-types.js';
import type { Address } from '../model/objects.service.js';
import { OBJECT_TYPES } from '../model/registry.js';
import { NotFoundError } from '../platform/user-error.js';
import { formField, queryField } from '../platform/web/fields.js';

/** What `/tabs/:type/:id` names. The id may be `new`; for an object that exists, the type may be `object`, or `table` for any kind of table. */
export function addressOf(request: Request, model: Definitions): Address {
  const { type: typeName, id } = request.params;
  const named = OBJECT_TYPES.find(({ declaration }) => declaration.name === typeName);
  if (named?.collection === 'system') return { type: named, id: model.system.id };
  if (named && id === 'new') {
    return {
      type: named,
      id: null,
      tableId: Number(queryField(request, 'table') || formField(request, '_table')) || null,
    };
  }
  const { type, object } = locate(model, Number(id));
  const isNamed = type === named || (isKindOfTable(type) && typeName === 'table');
  if (!isNamed && typeName !== 'object') throw new NotFoundError('There is no such tab.');
  return { type, id: object.id };
}
