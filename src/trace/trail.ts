import { addressOf, keyOf, STEP_KEY, type Address } from '../engine/trace/step.js';

const MOST_CRUMBS = 12;

/** A record, or one of its cells. */
export interface Crumb extends Address {
  readonly attributeId?: number;
}

/** The steps that led here stand in the address, so that the way back survives a reload and sharing. */
export function readTrail(text = ''): Crumb[] {
  return text
    .split('_')
    .slice(-MOST_CRUMBS)
    .flatMap((crumb) => {
      const [, tableId, key = '', attributeId] = /^(\d{1,9})\.([\d-]+)(?:\.(\d{1,9}))?$/.exec(crumb) ?? [];
      if (!STEP_KEY.test(key)) return [];
      return {
        ...addressOf(Number(tableId), key),
        attributeId: attributeId === undefined ? undefined : Number(attributeId),
      };
    });
}

export function stepAddress(crumb: Crumb, trail: readonly Crumb[], more: Record<string, number> = {}): string {
  const written = trail
    .slice(-MOST_CRUMBS)
    .map((each) =>
      [each.tableId, keyOf(each), ...(each.attributeId === undefined ? [] : [each.attributeId])].join('.'),
    );
  const parameters = Object.entries({ attribute: crumb.attributeId, ...more, from: written.join('_') || undefined });
  const query = parameters.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)).join('&');
  return `/tables/${crumb.tableId}/trace/${keyOf(crumb)}${query && `?${query}`}`;
}
