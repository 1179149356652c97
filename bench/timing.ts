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

/** For work that is over in milliseconds: the median, after a warm-up of a third as many. */
export async function typical(work: () => Promise<unknown>, samples = 100): Promise<number> {
  const times: number[] = [];
  while (times.length < samples * 1.33) times.push(await timed(work));
  return times.slice(-samples).sort((a, b) => a - b)[Math.floor(samples / 2)] ?? NaN;
}

export interface Result {
  readonly work: string;
  readonly through: 'command line' | 'portal' | 'API' | 'SQL';
  readonly milliseconds: number;
  /** The same work in plain SQL, unless the note says otherwise. */
  readonly baseline?: number;
  readonly target?: { readonly ratio: number } | { readonly milliseconds: number };
  readonly note?: string;
}

export const HEADING =
  '| Work | Through | Millrace | Baseline | Ratio | Target | |\n| --- | --- | --: | --: | --: | --- | --- |';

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
