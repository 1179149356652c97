import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import type { Database } from '../database/database.js';
import { sql } from '../sql.js';
import { SETTINGS } from '../settings.js';
import { UserError } from '../user-error.js';
import { loadKey, type KeySettings } from './key.js';
import { Secret } from './secret.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** One secret field of one object. */
export interface SecretSlot {
  readonly objectId: number;
  readonly property: string;
  /** Where the object would now send it. It opens only for the destination that it was typed for. */
  readonly destination: string;
  /** Such as "The password of Ledger". */
  readonly title: string;
}

/** `moved`: it was saved for another destination. */
export type SecretState = 'none' | 'saved' | 'moved';

/** Keeps secrets apart from the model, so that nothing which shows, copies or audits the model can hold one. */
@Injectable()
export class SecretsService {
  private key: Buffer | undefined;

  constructor(@Inject(SETTINGS) private readonly settings: KeySettings) {}

  /** Null removes it. The caller has checked that the user may change the object. */
  async store(db: Database, slot: SecretSlot, secret: Secret | null): Promise<void> {
    const { objectId, property, destination } = slot;
    await db.execute(sql`delete from millrace.secret where object_id = ${objectId} and property = ${property}`);
    if (!secret) return;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, await this.loadedKey(), nonce).setAAD(bindingOf(slot));
    const encrypted = Buffer.concat([cipher.update(secret.reveal(), 'utf8'), cipher.final()]);
    const sealed = Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString('base64');
    await db.execute(sql`
      insert into millrace.secret (object_id, property, destination, sealed)
      values (${objectId}, ${property}, ${destination}, ${sealed})`);
  }

  /** Null if none is saved. It is for sending to the destination, never for showing. */
  async open(db: Database, slot: SecretSlot): Promise<Secret | null> {
    const row = await rowOf(db, slot);
    if (!row) return null;
    if (row.destination !== slot.destination) {
      throw new UserError(
        `${slot.title} was saved with other connection details, so it is not sent. An administrator must type it again.`,
      );
    }
    const [key, sealed] = [await this.loadedKey(), Buffer.from(row.sealed, 'base64')];
    try {
      const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAAD(bindingOf(slot)).setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const opened = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
      return new Secret(opened.toString('utf8'));
    } catch {
      throw new UserError(
        `${slot.title} was encrypted with another key. Restore secret.key or MILLRACE_SECRET_KEY, or type it again.`,
      );
    }
  }

  async state(db: Database, slot: SecretSlot): Promise<SecretState> {
    const row = await rowOf(db, slot);
    if (!row) return 'none';
    return row.destination === slot.destination ? 'saved' : 'moved';
  }

  /** For an object that is deleted. */
  async forget(db: Database, objectId: number): Promise<void> {
    await db.execute(sql`delete from millrace.secret where object_id = ${objectId}`);
  }

  private async loadedKey(): Promise<Buffer> {
    return (this.key ??= await loadKey(this.settings));
  }
}

function bindingOf({ objectId, property, destination }: SecretSlot): Buffer {
  return Buffer.from(JSON.stringify([objectId, property, destination]));
}

async function rowOf(
  db: Database,
  { objectId, property }: SecretSlot,
): Promise<{ destination: string; sealed: string } | undefined> {
  const [row] = await db.rows<{ destination: string; sealed: string }>(
    sql`select destination, sealed from millrace.secret where object_id = ${objectId} and property = ${property}`,
  );
  return row;
}
