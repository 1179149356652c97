import { join, sql, type Sql } from '../../platform/sql.js';
import type { LoopNode } from '../checked.js';
import { variablesRead } from '../walk.js';
import type { Emitter } from './emitter.js';
import { arrayList, arrayOf, itemList, type List } from './list.js';
import { Pass, type Carried } from './pass.js';
import { Routine } from './routine.js';
import { truth, type Value } from './value.js';
import { packed, unpacked, Variables, type Held } from './variables.js';

type Bring = (held: Held) => Held;

/** An outermost loop becomes a function, and one inside it more statements of that function. */
export function emitLoop(emitter: Emitter, node: LoopNode): List {
  const { pass: around, variables: outer } = emitter;
  const list = emitter.list(node.list);
  const routine = around?.routine ?? new Routine(emitter);
  const bring: Bring = (held) => (around ? held : routine.bring(held));
  const loopKeys = around?.loopKeys ?? [];
  const carried = Object.entries(node.carried)
    .filter(([key]) => outer.reads.includes(key) || loopKeys.includes(key))
    .map(([key, type]): Carried => ({
      key,
      type,
      local: routine.declare({ ...type, isArray: type.shape !== 'value' }),
    }));
  const result = node.collects ? routine.declare({ type: node.type, isArray: true }) : undefined;
  const starts = carried.map(
    ({ key, type, local }) => sql`${local.sql} := ${packed(bring(outer.read(key, type, emitter))).sql};`,
  );
  if (result) starts.push(sql`${result.sql} := '{}';`);

  const pass = new Pass(routine, [...loopKeys, node.key], carried, result);
  const inside = emitter.inside(pass, new Variables(outer.reads, (key, type) => bring(outer.read(key, type, emitter))));
  for (const { key, local } of carried) inside.variables.assign(key, unpacked(local), inside);
  const { header, element } = iterate(routine, list, bring);
  inside.variables.assign(node.key, element, inside);
  inside.perform(node.steps);
  const last = inside.value(node.last, node.type);
  if (result) pass.statements.push(sql`${result.sql} := array_append(${result.sql}, ${last.sql});`);
  pass.statements.push(pass.carry(inside));
  const statements = join([...starts, sql`${header} loop`, ...pass.statements, sql`end loop;`], sql`\n`);

  const kept = around
    ? carried
    : carried.filter(
        ({ key }) =>
          timesIn(outer.reads, key) > timesIn(variablesRead(node), key) - timesIn(variablesRead(node.list), key),
      );
  const locals = [...kept.map(({ local }) => local), ...(result ? [result] : [])];
  around?.add(emitter, statements);
  const outcomes = around ? locals : routine.call(whereReached(emitter, routine, statements), locals);
  outcomes.forEach((outcome, index) => {
    const key = kept[index]?.key;
    if (key !== undefined) outer.assign(key, unpacked(outcome), emitter);
  });
  const gathered = result && outcomes.at(-1);
  return gathered ? arrayList(() => gathered.sql, node.type) : itemList([], node.type);
}

function timesIn(keys: readonly string[], key: string): number {
  return keys.filter((each) => each === key).length;
}

export function whereReached({ branch }: Emitter, routine: Routine, statements: Sql): Sql {
  return branch ? sql`if ${routine.bringValue(truth(branch.reached())).sql} then\n${statements}\nend if;` : statements;
}

/** A range is counted through, and never built. */
function iterate(routine: Routine, list: List, bring: Bring): { header: Sql; element: Value } {
  const brought = (value: Value): Sql => packed(bring(value)).sql;
  if (!list.first) {
    const element = routine.declare({ type: list.type });
    return { header: sql`foreach ${element.sql} in array coalesce(${brought(arrayOf(list))}, '{}')`, element };
  }
  const counter = routine.newName();
  const count = brought({ sql: list.count(), type: 'integer' });
  return {
    header: sql`for ${counter} in 0 .. (${count}) - 1`,
    element: { sql: sql`(${brought(list.first)} + ${counter})`, type: 'integer', neverNull: true, varies: true },
  };
}
