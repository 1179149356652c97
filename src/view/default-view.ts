import type { Field } from '../property-tab/declaration.js';
import { namedKind } from '../property-tab/kinds/references.js';

/** A field of a table. */
export const DEFAULT_VIEW: Field = {
  property: 'defaultViewId',
  label: 'Default View',
  help: 'The view that Show Data opens.',
  kind: namedKind('view', ({ source }) => source?.list('views'), 'All attributes'),
  default: null,
};
