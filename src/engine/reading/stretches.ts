import { sql } from '../../platform/sql.js';
import type { Cursor } from './in-order.js';
import { findPlaces } from './places.js';
import type { Reading } from './reading.js';

/** Places that follow each other on a screen. */
interface Stretch {
  readonly places: Float64Array;
  /** Whether it holds the screen's first record, and its last. */
  readonly isFirst: boolean;
  readonly isLast: boolean;
}

/** A sort reads every record anyway, and keeping ten pages costs it little more than keeping one. */
const SORTED_PAGES = 10;
const PAGES_AHEAD = 200;
/** With fewer pages than this left, the next ones are found in the background. */
const PAGES_IN_HAND = 8;
const STRETCHES_KEPT = 4;

/** The order of a sorted or filtered screen, remembered around the pages that people are at. */
export class Stretches {
  private readonly key: string;

  constructor(private readonly reading: Reading) {
    this.key = reading.keyOf(sql`places of ${reading.rowsWith(reading.sortedFields)} by ${reading.order}`);
  }

  /** How many records there are, if they have all been found. */
  get total(): number | null {
    return this.kept.find(({ isFirst, isLast }) => isFirst && isLast)?.places.length ?? null;
  }

  /** Up to `count` places beyond the cursor, nearest first. Null where the cursor's own record is not on the screen. */
  async beyond(cursor: Cursor, count: number): Promise<number[] | null> {
    const wanted = this.reading.keys.length > 0 ? count * SORTED_PAGES : count;
    const hasEnough = (stretch: Stretch): boolean => {
      const ahead = aheadIn(stretch, cursor);
      return ahead !== null && (ahead.length >= count || endsAhead(stretch, cursor));
    };
    let stretch = this.kept.find(hasEnough);
    if (!stretch) {
      await this.reading.memory.finished(this.aheadKey(cursor));
      const key = `${this.key} ${cursor.backwards} ${cursor.place} ${wanted}`;
      stretch = this.kept.find(hasEnough) ?? (await this.reading.memory.once(key, () => this.find(cursor, wanted)));
    }
    const ahead = stretch && aheadIn(stretch, cursor);
    if (!stretch || !ahead) return null;
    if (ahead.length < count * PAGES_IN_HAND && !endsAhead(stretch, cursor)) this.readAhead(stretch, cursor, count);
    return cursor.backwards ? [...ahead.subarray(-count)].reverse() : [...ahead.subarray(0, count)];
  }

  private get kept(): Stretch[] {
    return this.reading.memory.get<Stretch[]>(this.key) ?? [];
  }

  private aheadKey({ backwards }: Cursor): string {
    return `${this.key} ahead ${backwards}`;
  }

  /** Nothing waits for it. If it fails, the page that needs it meets the failure itself. */
  private readAhead(stretch: Stretch, cursor: Cursor, count: number): void {
    const { context, memory } = this.reading;
    if (context.db.manager.queryRunner) return;
    const { backwards } = cursor;
    const further = { backwards, place: stretch.places.at(backwards ? 0 : -1) };
    const find = (): Promise<unknown> => this.find(further, count * PAGES_AHEAD, stretch);
    memory.once(this.aheadKey(cursor), find).catch(() => undefined);
  }

  /** `behind` is the stretch that ends at the cursor. Its nearer part is kept, so that no page falls between the two. */
  private async find(cursor: Cursor, count: number, behind?: Stretch): Promise<Stretch | undefined> {
    const { backwards, place } = cursor;
    const found = await findPlaces(this.reading, cursor, count);
    if (!found) return undefined;
    const before = behind ? [...behind.places] : place === undefined ? [] : [place];
    const places = [...(backwards ? before.reverse() : before).slice(-count), ...found];
    const starts = behind
      ? before.length <= count && endsAhead(behind, { backwards: !backwards })
      : place === undefined;
    const ends = found.length < count;
    const stretch = {
      places: Float64Array.from(backwards ? places.reverse() : places),
      isFirst: backwards ? ends : starts,
      isLast: backwards ? starts : ends,
    };
    const kept = [stretch, ...this.kept.filter((each) => each !== behind)].slice(0, STRETCHES_KEPT);
    const bytes = kept.reduce((sum, each) => sum + each.places.byteLength, 0);
    this.reading.memory.set(this.key, kept, bytes);
    return stretch;
  }
}

/** The stretch's places beyond the cursor, in the screen's order. Null where the cursor is not in it. */
function aheadIn(stretch: Stretch, { backwards, place }: Cursor): Float64Array | null {
  const { places } = stretch;
  if (place === undefined) return endsAhead(stretch, { backwards: !backwards }) ? places : null;
  const at = places.indexOf(place);
  return at < 0 ? null : backwards ? places.subarray(0, at) : places.subarray(at + 1);
}

function endsAhead({ isFirst, isLast }: Stretch, { backwards }: Cursor): boolean {
  return backwards ? isFirst : isLast;
}
