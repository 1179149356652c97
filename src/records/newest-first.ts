const PAGE_SIZE = 50;

export interface NewestFirst<Item> {
  readonly items: readonly Item[];
  /** The addresses for the partial `records/older`. */
  readonly newest: string | false;
  readonly older: string | false;
}

/** A page of a list that is read from its newest item backwards, by id. */
export async function newestFirst<Item extends { readonly id: number }>(
  path: string,
  beforeId: number | undefined,
  read: (page: { beforeId?: number; limit: number }) => Promise<Item[]>,
): Promise<NewestFirst<Item>> {
  const found = await read({ beforeId, limit: PAGE_SIZE + 1 });
  const items = found.slice(0, PAGE_SIZE);
  return {
    items,
    newest: beforeId !== undefined && path,
    older: found.length > PAGE_SIZE && `${path}${path.includes('?') ? '&' : '?'}before=${items.at(-1)?.id}`,
  };
}
