export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The least of several tries: on a shared machine, noise only ever adds. */
export async function best(tries: number, measure: () => Promise<number>): Promise<number> {
  let least = Infinity;
  for (let done = 0; done < tries; done++) least = Math.min(least, await measure());
  return least;
}

/** For work that is over in milliseconds: the median of 100, after 30 to warm up. */
export async function typical(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let done = 0; done < 130; done++) times.push(await timed(work));
  return times.slice(30).sort((a, b) => a - b)[50] ?? NaN;
}

export interface Result {
  readonly work: string;
  readonly through: 'command line' | 'portal' | 'engine';
  readonly milliseconds: number;
  /** The same work in plain SQL. */
  readonly baseline?: number;
  readonly target?: { readonly ratio: number } | { readonly milliseconds: number };
  readonly note?: string;
}

export const HEADING =
  '| Work | Through | Millrace | Plain SQL | Ratio | Target | |\n| --- | --- | --: | --: | --: | --- | --- |';

/** Prints a row of a Markdown table. */
export function report({ work, through, milliseconds, baseline, target, note = '' }: Result): void {
  const ratio = baseline === undefined ? NaN : milliseconds / baseline;
  const [limit, met] = !target
    ? ['', true]
    : 'ratio' in target
      ? [`${target.ratio}x`, ratio <= target.ratio]
      : [time(target.milliseconds), milliseconds <= target.milliseconds];
  const against =
    baseline === undefined
      ? ['', '']
      : [time(baseline), target && 'milliseconds' in target ? '' : `${ratio.toFixed(2)}x`];
  console.log(
    `| ${[work, through, time(milliseconds), ...against, met ? limit : `${limit}, missed`, note].join(' | ')} |`,
  );
}

function time(milliseconds: number): string {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(2)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}
