import type { Definitions } from '../model/definitions.js';
import type { Document } from '../property-tab/declaration.js';
import type { Guarded } from './audience.js';
import { isRestricted } from './restrictions.js';

/** The values that an existing object keeps though its document leaves them out, since their defaults would open it. */
export function keptIfLeftOut(model: Definitions, old: object | undefined, document: Document): Document {
  const { viewedBy, changedBy, applicationId } = (old ?? {}) as Partial<Guarded> & { applicationId?: number | null };
  const isLeftOut = (key: string): boolean => (document[key] ?? '') === '';
  const application = model.applications.get(applicationId ?? 0);
  return {
    ...(viewedBy && isLeftOut('viewedBy') && { viewedBy }),
    ...(changedBy && isLeftOut('changedBy') && { changedBy }),
    ...(application && isRestricted(application) && isLeftOut('application') && { applicationId }),
  };
}
