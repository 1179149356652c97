import type { ChildType } from '../model/object-type.js';
import { defaultPipeName, MAX_PIPES, PIPE } from './pipe.declaration.js';
import { PipeEntity } from './pipe.entity.js';

export const PIPE_TYPE: ChildType = {
  declaration: PIPE,
  entity: PipeEntity,
  collection: 'tables',
  list: { key: 'pipes', most: MAX_PIPES },
  proposal: (siblings) => ({ name: defaultPipeName(siblings) }),
};
