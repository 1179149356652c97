import { readMessage, type MessageLevel } from '../../expression/index.js';
import type { Database } from '../../platform/database/database.js';
import { formatCount } from '../../platform/wording.js';
import type { LogDetails, LogLevel } from '../activity/log-entry.entity.js';

export const MESSAGES_KEPT = 1000;

/** What expressions log with `warning` and its kin, through one run. They come as notices, and so outlive a failure. */
export class Messages {
  private readonly counts = new Map<MessageLevel, number>();
  private readonly unkept = { info: 0, warning: 0, error: 0 };
  private total = 0;

  constructor(private readonly log: (level: LogLevel, message: string, details: LogDetails) => Promise<void> | void) {}

  /** Logs the messages that `work` causes on this connection, each after `prefix`. */
  async during<T>(db: Database, prefix: string, work: () => Promise<T>, tableName?: string): Promise<T> {
    const kept: { level: MessageLevel; text: string }[] = [];
    const listen = (notice: Parameters<typeof readMessage>[0]): void => {
      const message = readMessage(notice);
      if (!message) return;
      this.counts.set(message.level, (this.counts.get(message.level) ?? 0) + 1);
      if (++this.total <= MESSAGES_KEPT) kept.push(message);
      else this.unkept[message.level === 'debug' ? 'info' : message.level] += 1;
    };
    const client = (await db.client()).on('notice', listen);
    try {
      return await work();
    } finally {
      client.off('notice', listen);
      for (const { level, text } of kept) {
        if (level === 'debug') await this.log('info', `${prefix}(debug) ${text}`, { tableName });
        else await this.log(level, prefix + text, { tableName });
      }
    }
  }

  /** Says how many there were, if some were left out. */
  async close(): Promise<void> {
    if (this.total <= MESSAGES_KEPT) return;
    const each = [...this.counts].map(([level, count]) => `${level}: ${formatCount(count)}`).join(', ');
    const level = (['error', 'warning'] as const).find((worst) => this.counts.has(worst)) ?? 'info';
    const kept = `The first ${formatCount(MESSAGES_KEPT)} are kept.`;
    await this.log(level, `Expressions logged ${formatCount(this.total)} messages (${each}). ${kept}`, {
      standsFor: this.unkept,
    });
  }
}
