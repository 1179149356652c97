/** `viewId` is the view that it is opened from, which its page then names and leads back to. */
export function recordAddress(tableId: number, uid: number | string, viewId?: number | null, below = ''): string {
  return `/tables/${tableId}/records/${uid}${below}${viewId ? `?view=${viewId}` : ''}`;
}
