import { sql } from '../../platform/sql.js';
import type { CheckedExpression } from '../checked.js';
import type { VariableType } from '../variables.js';
import { variablesRead } from '../walk.js';
import { convert } from './conversion.js';
import type { Branch, Emitter } from './emitter.js';
import { arrayList, arrayOf, convertList, listOfOne, only, taggedList, type List } from './list.js';
import { nullOf, type Value } from './value.js';

export type Held = Value | List;
export type HeldType = Pick<VariableType, 'type' | 'shape'>;
type Reader = (key: string, type: HeldType, emitter: Emitter) => Held;

/** It holds for the records that reach `branch`; the others still have the one before. */
interface Assignment {
  readonly held: Held;
  readonly branch: Branch | undefined;
  readonly before: Assignment | undefined;
}

/** What each variable stands for at this point of a record. No variable exists in the SQL: a read becomes its value. */
export class Variables {
  private readonly assignments = new Map<string, Assignment>();

  /** `reads` has a key for each place that reads a variable. `initial` gives those that have not been assigned here. */
  constructor(
    readonly reads: readonly string[],
    private readonly initial: Reader,
  ) {}

  /** For expressions that share their variables, which start null. */
  static of(expressions: Iterable<CheckedExpression>): Variables {
    const reads = [...expressions].flatMap(({ root }) => variablesRead(root));
    return new Variables(reads, (_, type) => reshape(nullOf('null'), type));
  }

  /** For an expression that sees these variables as they stand at `from`, but whose own assignments go no further. */
  lent(from: Emitter): Variables {
    return new Variables(this.reads, (key, type) => this.read(key, type, from));
  }

  assign(key: string, held: Held, { branch }: Emitter): void {
    let before = this.assignments.get(key);
    while (before && isWithin(before.branch, branch)) before = before.before;
    this.assignments.set(key, { held, branch, before });
  }

  read(key: string, type: HeldType, emitter: Emitter): Held {
    const latest = this.assignments.get(key);
    const held = this.resolve(key, latest, type, emitter);
    // Keeping the choice between branches stops a run of them from growing with its square.
    if (latest && !isWithin(emitter.branch, latest.branch)) {
      this.assign(key, held, emitter.at(commonBranch(emitter.branch, latest.branch)));
    }
    return held;
  }

  /** What `read` would choose from: the first whose `branch` a record reached. The last has none. */
  alternatives(key: string, type: HeldType, emitter: Emitter): { branch?: Branch; held: Held }[] {
    const found = [];
    for (let each = this.assignments.get(key); each; each = each.before) {
      const held = reshape(each.held, type);
      if (isWithin(emitter.branch, each.branch)) return [...found, { held }];
      found.push({ branch: each.branch, held });
    }
    return [...found, { held: this.initial(key, type, emitter) }];
  }

  private resolve(key: string, latest: Assignment | undefined, type: HeldType, emitter: Emitter): Held {
    if (!latest) return this.initial(key, type, emitter);
    const held = reshape(latest.held, type);
    if (!latest.branch || isWithin(emitter.branch, latest.branch)) return held;
    const common = emitter.at(commonBranch(emitter.branch, latest.branch));
    const [value, before] = [packed(held), packed(this.resolve(key, latest.before, type, common))];
    const either = sql`case when ${latest.branch.reached()} then ${value.sql} else ${before.sql} end`;
    return unpacked(common.share({ sql: either, type: type.type, isArray: value.isArray }));
  }
}

export function isWithin(inner: Branch | undefined, outer: Branch | undefined): boolean {
  return inner === outer || (inner !== undefined && isWithin(inner.parent, outer));
}

function commonBranch(a: Branch | undefined, b: Branch | undefined): Branch | undefined {
  let common = a;
  while (common && !isWithin(b, common)) common = common.parent;
  return common;
}

function reshape(held: Held, { type, shape }: HeldType): Held {
  if (shape !== 'value') return convertList('sql' in held ? listOfOne(held) : held, type);
  if ('sql' in held) return convert(held, type);
  return type === 'any' ? taggedList(held) : convert(only(held), type);
}

/** As one SQL value, which for a list is an array. */
export function packed(held: Held): Value {
  return 'sql' in held ? held : arrayOf(held);
}

export function unpacked(value: Value): Held {
  return value.isArray ? arrayList(() => value.sql, value.type) : value;
}
