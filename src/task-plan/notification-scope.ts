import { givenScope } from '../engine/analysis/scope.js';
import type { Model } from '../engine/model.js';
import { RESULT_VARIABLES, type Scope } from '../expression/index.js';

export function notificationScope(model: Model): Scope {
  return givenScope(model, RESULT_VARIABLES);
}
