import { createHash } from 'node:crypto';
import { inTransaction, type Context } from '../platform/context.js';
import { sql } from '../platform/sql.js';
import { ApiError } from './errors.js';
import type { Call } from './operation.js';

export const KEY_HEADER = 'Idempotency-Key';

const KEPT = sql`interval '7 days'`;
const KEY = /^[\x21-\x7e]{1,200}$/;

export function keyOf({ request }: Call): string | undefined {
  const key = request.get(KEY_HEADER);
  if (key === undefined || KEY.test(key)) return key;
  throw ApiError.at('refused', KEY_HEADER, `An ${KEY_HEADER} is up to 200 letters, digits and punctuation marks.`);
}

/**
 * Does the work unless a request with the same key has, and then gives what that one did. The key is kept in the work's
 * transaction, so a failure leaves it free, and a twin that comes meanwhile waits. `content` stands for an uploaded file.
 */
export function once<Outcome>(
  call: Call,
  work: (context: Context) => Promise<Outcome>,
  content = '',
): Promise<Outcome> {
  const [key, { context, request, response, query, body }] = [keyOf(call), call];
  if (key === undefined) return work(context);
  const asked = [request.method, request.path, { ...(query as object), wait: undefined }, body, content];
  const digest = createHash('sha256').update(JSON.stringify(asked)).digest('base64url');
  const actorId = context.actor.id ?? 0;
  const own = sql`(actor_id, key) = (${actorId}, ${key})`;
  return inTransaction(context, async (inner) => {
    const { db } = inner;
    const claimed = await db.execute(sql`
      insert into millrace.api_request as old (actor_id, key, digest) values (${actorId}, ${key}, ${digest})
      on conflict (actor_id, key) do update set digest = excluded.digest, time = now() where old.time < now() - ${KEPT}`);
    if (claimed === 0) {
      const first = await db.row<{ digest: string; outcome: Outcome }>(
        sql`select digest, outcome from millrace.api_request where ${own}`,
      );
      if (first.digest !== digest)
        throw ApiError.at('conflict', KEY_HEADER, `That ${KEY_HEADER} has been used for a different request.`);
      response.set('Idempotent-Replayed', 'true');
      return first.outcome;
    }
    const outcome = await work(inner);
    await db.execute(sql`
      with forgotten as (
        delete from millrace.api_request where ctid = any (array(
          select ctid from millrace.api_request where time < now() - ${KEPT} for update skip locked))
      )
      update millrace.api_request set outcome = ${JSON.stringify(outcome)} where ${own}`);
    return outcome;
  });
}
