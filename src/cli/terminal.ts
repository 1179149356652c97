import type { Watcher } from '../engine/activity/tracker.js';

const CLEAR_LINE = process.stderr.isTTY ? '\r\x1b[K' : '';

/** A value from a file must not be able to move the cursor or retitle the window. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');
}

/** Progress and messages go to standard error, so that standard output holds only results. */
export function say(message: string): void {
  process.stderr.write(`${CLEAR_LINE}${printable(message)}\n`);
}

export function print(result: string): void {
  process.stdout.write(`${printable(result)}\n`);
}

/** Aborted by Ctrl-C or a request to terminate. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => controller.abort());
  return controller.signal;
}

export function terminalWatcher(): Watcher {
  return {
    signal: interruption(),
    onLog: (level, message): void => say(level === 'info' ? message : `${level}: ${message}`),
    onProgress: (fraction): void => {
      if (process.stderr.isTTY && fraction < 1) process.stderr.write(`${CLEAR_LINE}${Math.floor(fraction * 100)}%`);
    },
  };
}
