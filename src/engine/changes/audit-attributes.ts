import type { ValueType } from '../../platform/value-type.js';

/** Audit Manual Changes adds these where they are missing, and fills those that exist. */
export const AUDIT_ATTRIBUTES = [
  { name: 'UpdateAction', type: 'string' },
  { name: 'UpdatedByName', type: 'string', length: 250 },
  { name: 'UpdatedByID', type: 'integer' },
  { name: 'UpdatedTime', type: 'datetime' },
] as const satisfies readonly (ValueType & { readonly name: string })[];
