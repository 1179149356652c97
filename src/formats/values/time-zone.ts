import { UserError } from '../../platform/user-error.js';
import { quoted } from '../../platform/wording.js';

export const DAY_MS = 86_400_000;
const REMEMBERED_DAYS = 50_000;
const OFFSET = /GMT([-+−])(\d\d):(\d\d)(?::(\d\d))?/;

/** A time zone's offsets. Instants and clock times are both milliseconds from 1970, and offsets are milliseconds. */
export class TimeZone {
  private static readonly known = new Map<string, TimeZone>();
  /** Null for a day near a change of the clocks. Asking `Intl` for every value would take most of an import's time. */
  private readonly steadyOffsets = new Map<number, number | null>();

  private constructor(
    readonly name: string,
    private readonly format: Intl.DateTimeFormat | undefined,
  ) {}

  static named(name = 'UTC'): TimeZone {
    const zone = this.known.get(name) ?? new TimeZone(name, name === 'UTC' ? undefined : offsetFormat(name));
    this.known.set(name, zone);
    return zone;
  }

  get isUtc(): boolean {
    return this.format === undefined;
  }

  offsetAt(instant: number): number {
    return this.steadyOffset(instant) ?? this.askOffset(instant);
  }

  /** The offsets under which clocks show this time: none in a skipped hour, and two in a repeated one, in order. */
  offsetsOf(clockTime: number): number[] {
    const steady = this.steadyOffset(clockTime);
    if (steady !== null) return [steady];
    const around = new Set([this.askOffset(clockTime - DAY_MS), this.askOffset(clockTime + DAY_MS)]);
    return [...around].filter((offset) => this.askOffset(clockTime - offset) === offset);
  }

  private steadyOffset(time: number): number | null {
    if (this.isUtc) return 0;
    const day = Math.floor(time / DAY_MS);
    let offset = this.steadyOffsets.get(day);
    if (offset === undefined) {
      const before = this.askOffset((day - 1) * DAY_MS);
      offset = before === this.askOffset((day + 2) * DAY_MS) ? before : null;
      if (this.steadyOffsets.size >= REMEMBERED_DAYS) this.steadyOffsets.clear();
      this.steadyOffsets.set(day, offset);
    }
    return offset;
  }

  private askOffset(instant: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(this.format?.format(instant) ?? '') ?? [];
    const size = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
    return sign === '+' ? size : 0 - size;
  }
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new UserError(`${quoted(timeZone)} is not a time zone. Write one such as Europe/London or UTC.`);
  }
}

/** `+01:00`, with seconds only for the local mean times of the 19th century. */
export function offsetText(offset: number): string {
  const seconds = Math.abs(offset) / 1000;
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, ...(seconds % 60 ? [seconds % 60] : [])];
  return (offset < 0 ? '-' : '+') + parts.map((part) => String(part).padStart(2, '0')).join(':');
}

/** The clock time of `2026-03-31 17:05:00`, whatever follows the seconds. */
export function clockTimeOf(text: string): number {
  return Date.parse(`${text.slice(0, 10)}T${text.slice(11, 19)}Z`);
}
