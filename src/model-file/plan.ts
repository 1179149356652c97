import { createHash } from 'node:crypto';
import { tokensOf, type ShownLoss } from '../model/data-loss.js';
import type { Definitions } from '../model/definitions.js';
import type { Difference } from '../model/differences.js';
import { documentOf } from '../model/documents.js';
import { locate } from '../model/locate.js';
import { risksOfChange } from '../model/object-type.js';

interface Step {
  readonly action: Difference['action'];
  readonly kind: string;
  readonly name: string;
  readonly changes: readonly { readonly label: string; readonly from: string; readonly to: string }[];
}

/** The steps for one root object and its children. */
interface Part {
  readonly name: string;
  readonly icon: string;
  isNew: boolean;
  readonly steps: Step[];
}

/** What applying a file does, as a person reads it. It holds no ids, since a new object gets another at each try. */
export interface Plan {
  readonly parts: readonly Part[];
  readonly counts: Readonly<Record<Difference['action'], number>>;
  /** What a tab would ask the user to confirm. */
  readonly risks: readonly string[];
  readonly losses: readonly ShownLoss[];
  readonly digest: string;
}

export function planOf(
  before: Definitions,
  differences: readonly Difference[],
  losses: readonly ShownLoss[] = [],
): Plan {
  const byRoot = new Map<number, Part>();
  const counts = { create: 0, change: 0, delete: 0 };
  for (const { action, type, root, object, changes } of differences) {
    const { label: kind, icon } = type.declaration;
    const part = byRoot.get(root.id) ?? {
      name: root.name,
      icon: type.list ? 'table-2' : icon,
      isNew: false,
      steps: [],
    };
    byRoot.set(root.id, part);
    part.isNew ||= action === 'create' && !type.list;
    const told = changes.filter(({ label }) => action === 'change' || label !== 'Name');
    part.steps.push({
      action,
      kind,
      name: object.name,
      changes: told.map(({ label, from, to }) => ({ label, from, to })),
    });
    counts[action]++;
  }
  const parts = [...byRoot.values()].sort((a, b) => Number(a.isNew) - Number(b.isNew));
  const risks = differences.flatMap((difference) => risksOf(before, difference));
  const digest = createHash('sha256')
    .update(JSON.stringify([parts, risks, tokensOf(losses)]))
    .digest('hex');
  return { parts, counts, risks, losses, digest };
}

function risksOf(before: Definitions, difference: Difference): string[] {
  const { action, type, object } = difference;
  if (action !== 'change' || !(type.risks ?? type.declaration.risks)) return [];
  const old = locate(before, object.id);
  return risksOfChange(type, before, old.object, documentOf(before, old), documentOf(before, difference)).map(
    ({ message }) => `${object.name}: ${message}`,
  );
}
