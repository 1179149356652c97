/** Makes one sorted stream of batches out of several, holding one batch of each. No batch may be empty. */
export async function* mergeSorted<T>(
  sources: readonly AsyncIterator<T[], void>[],
  order: (a: T, b: T) => number,
): AsyncGenerator<T[]> {
  let queues = sources.map((source) => ({ source, items: [] as T[] }));
  for (;;) {
    for (const queue of queues) if (queue.items.length === 0) queue.items = (await queue.source.next()).value ?? [];
    queues = queues.filter(({ items }) => items.length > 0);
    const [bound] = queues.flatMap(({ items }) => items.slice(-1)).sort(order);
    if (bound === undefined) return;
    yield queues
      .flatMap(({ items }) => items.splice(0, items.findLastIndex((item) => order(item, bound) <= 0) + 1))
      .sort(order);
  }
}
