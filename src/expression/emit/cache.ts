import { sql } from '../../platform/sql.js';
import { typesOf, type CacheNode } from '../checked.js';
import { joinTypes } from '../types.js';
import { convert } from './conversion.js';
import type { Emitter } from './emitter.js';
import { Fold, needed } from './fold.js';
import type { Pass } from './pass.js';
import { nullOf, type Value } from './value.js';

export function emitCache(emitter: Emitter, node: CacheNode): Value {
  return emitter.pass ? throughStore(emitter, emitter.pass, node) : byKey(emitter, node);
}

/** A table's only call needs nothing but the values of its own key. */
function byKey(emitter: Emitter, node: CacheNode): Value {
  const { type, variable, last } = node;
  if (!last) return nullOf(type);
  const key = emitter.value(node.key, joinTypes(typesOf(node.key))).sql;
  const partition = [emitter.guarded(key), ...(emitter.branch ? [emitter.guarded(sql`true`)] : [])];
  const fold = new Fold(emitter);
  const inside = fold.emitter;
  inside.variables.assign(variable, fold.previous(variable, { type }), inside);
  inside.perform(node.steps);
  fold.keep(variable, inside.value(last, type));
  return needed(fold.close(node.carried, partition).get(variable));
}

/**
 * Calls that see each other's values go through a table. It only grows: within one transaction each update of a row
 * would make the next slower.
 */
function throughStore(emitter: Emitter, pass: Pass, node: CacheNode): Value {
  const { type, variable, last } = node;
  const store = needed(emitter.bindings.carrying).store();
  const key = emitter.once({ sql: sql`coalesce(${emitter.value(node.key, 'any').sql}, 'null')`, type: 'any' }).sql;
  const hash = sql`jsonb_hash_extended(${key}, 0)`;
  const stored = sql`(select value from ${store} where hash = ${hash} and key = ${key} order by serial desc limit 1)`;
  const old = emitter.once(convert({ sql: stored, type: 'any' }, type));
  if (!last) return old;
  emitter.variables.assign(variable, old, emitter);
  emitter.perform(node.steps);
  const value = emitter.once(emitter.value(last, type));
  pass.add(
    emitter,
    sql`insert into ${store} (hash, key, value) values (${hash}, ${key}, ${convert(value, 'any').sql});`,
  );
  return value;
}
