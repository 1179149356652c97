import { changeCounter, createCounter, currentValue, dropCounter } from '../engine/sequences/counter.js';
import type { SequenceDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { SEQUENCE } from './sequence.declaration.js';
import { SequenceEntity } from './sequence.entity.js';

export const SEQUENCE_TYPE: ObjectType<SequenceDefinition> = {
  declaration: SEQUENCE,
  entity: SequenceEntity,
  collection: 'sequences',
  tabData: async ({ db }, _model, sequence) => ({ currentValue: await currentValue(db, sequence) }),
  async saved({ db }, { before, after }): Promise<void> {
    if (after) await (before ? changeCounter(db, before, after) : createCounter(db, after));
    else if (before) await dropCounter(db, before);
  },
};
