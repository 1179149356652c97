import type { Request } from 'express';
import type { Definitions } from '../model/definitions.js';
import { locate } from '../model/locate.js';
import { FILE_TABLE_TYPE, OBJECT_TYPES, TABLE_TYPE } from '../model/object-types.js';
import type { Address } from '../model/objects.service.js';
import { NotFoundError } from '../platform/user-error.js';
import { formField, queryField } from '../platform/web/fields.js';

/** What `/tabs/:type/:id` names. The id may be `new`; for an object that exists, the type may be `object`, or `table` for a file table. */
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
  const isNamed = type === named || (type === FILE_TABLE_TYPE && named === TABLE_TYPE);
  if (!isNamed && typeName !== 'object') throw new NotFoundError('There is no such tab.');
  return { type, id: object.id };
}
