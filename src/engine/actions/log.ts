import type { MessageLevel } from '../../expression/index.js';
import { MESSAGES_KEPT } from '../analysis/messages.js';

export interface Logged {
  readonly level: MessageLevel;
  readonly message: string;
  readonly time: string;
}

/** What an action's expressions have logged: the first of each level, and a count of all. Plain data. */
export interface ActionLog {
  readonly kept: Logged[];
  readonly counts: Record<MessageLevel, number>;
}

export function emptyLog(): ActionLog {
  return { kept: [], counts: { debug: 0, info: 0, warning: 0, error: 0 } };
}

export function addTo(log: ActionLog, level: MessageLevel, message: string): void {
  if (++log.counts[level] <= MESSAGES_KEPT) log.kept.push({ level, message, time: new Date().toISOString() });
}
