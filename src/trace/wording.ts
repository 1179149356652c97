import { auditAttributesOf } from '../engine/changes/audit-attributes.js';
import { UID, type Column } from '../engine/model.js';
import type { Origin, TracedRecord } from '../engine/trace/step.js';

type Change = Extract<Origin, { actorName: string }>;

export const CHANGE_WORDS: Record<Change['kind'], string> = {
  insert: 'Entered',
  update: 'Changed',
  delete: 'Deleted',
  kept: 'Entered',
};

/** Without those that Millrace fills in. */
export function ownAttributes({ attributes }: TracedRecord): Column[] {
  const table = { attributes: attributes.map((each) => ({ ...UID, ...each })) };
  const generated = [UID, ...auditAttributesOf(table).keys()].map(({ id }) => id);
  return attributes.filter(({ id }) => !generated.includes(id));
}
