const GROUPED = new Intl.NumberFormat('en');

export function formatCount(count: number | bigint): string {
  return GROUPED.format(count);
}

/** "1 record", "1,200 records". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

const QUOTED_LENGTH = 80;

/** A user's value inside a message, shortened so that one long cell cannot bury the rest. */
export function quoted(value: string): string {
  return `"${value.length > QUOTED_LENGTH ? `${value.slice(0, QUOTED_LENGTH)}…` : value}"`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
