import { createHash } from 'node:crypto';

/** Each name has a series of its own, so what one user does never depends on the pace of another. */
export class Random {
  private drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  /** Both ends are included. */
  between(least: number, most: number): number {
    const digest = createHash('sha256').update(`${this.seed} ${this.name} ${this.drawn++}`).digest();
    return least + (digest.readUInt32BE() % (most - least + 1));
  }

  oneIn(times: number): boolean {
    return this.between(1, times) === 1;
  }

  pick<Item>(items: readonly Item[]): Item | undefined {
    return items[this.between(0, Math.max(items.length - 1, 0))];
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}
