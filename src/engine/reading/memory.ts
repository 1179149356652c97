import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Pool } from 'pg';
import type { Database } from '../../platform/database/database.js';

const MOST_BYTES = 32 * 2 ** 20;
/** Of an entry's key and bookkeeping. */
const ENTRY_BYTES = 400;

/** What a process remembers of one database's results. A key must say everything that its result depends on. */
export class Memory {
  private readonly results = new LRUCache<string, object>({ maxSize: MOST_BYTES, maxEntrySize: MOST_BYTES / 8 });
  private readonly underWay = new Map<string, Promise<unknown>>();

  get<T extends object>(key: string): T | undefined {
    return this.results.get(key) as T | undefined;
  }

  set(key: string, result: object, bytes: number): void {
    this.results.set(key, result, { size: Math.ceil(bytes) + ENTRY_BYTES });
  }

  /** Those who ask for the same thing meanwhile share one piece of work. */
  once<T>(key: string, work: () => Promise<T>): Promise<T> {
    const started = this.underWay.get(key) ?? work().finally(() => this.underWay.delete(key));
    this.underWay.set(key, started);
    return started as Promise<T>;
  }

  /** Waits for the work of this key, if any is under way, whether or not it succeeds. */
  async finished(key: string): Promise<void> {
    await this.underWay.get(key)?.catch(() => undefined);
  }
}

const memories = new WeakMap<Pool, Memory>();

/** A transaction shares nothing: what it sees may never be committed, and its data version would then be used again. */
export function memoryOf(db: Database): Memory {
  if (db.manager.queryRunner) return new Memory();
  const memory = memories.get(db.pool) ?? new Memory();
  memories.set(db.pool, memory);
  return memory;
}

export function memoryKey(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64');
}
