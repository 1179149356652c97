import fc from 'fast-check';
import { expect } from 'vitest';
import { pin } from '../../src/engine/storage/pin.js';
import { recordsSql } from '../../src/engine/storage/records.js';
import type { Step, TracedRecord } from '../../src/engine/trace/step.js';
import { Tracer } from '../../src/engine/trace/trace.js';
import { sql } from '../../src/platform/sql.js';
import { analyse } from '../engine/naive/analyse.js';
import { model, record, SOURCES } from '../engine/naive/models.js';
import { ATTRIBUTES } from '../engine/naive/values.js';
import { csv } from '../support/engine.js';
import type { testTraces } from './support.js';

const seed = Number(process.env.SEED ?? 2026);
const numRuns = Number(process.env.RUNS ?? 20);
const [MOST_RECORDS, TRACED] = [1500, 12];
const ASKING = { size: 1000 };

const textsOf = ({ attributes, values }: TracedRecord) =>
  Object.fromEntries(attributes.map(({ name }, at) => [name, values[at]]));

/**
 * The naive rules, which share no code with the engine, are given a record's traced inputs and nothing else. A Percent
 * and a shared cache() are left out, as a trace says that it does not list all their inputs.
 */
function expectRecomputed(table, sources, { record: traced, inputs, notes }: Step, context: string) {
  expect([...notes, ...inputs.flatMap((each) => each.notes)].join(), context).not.toMatch(/certain/);
  const stored = textsOf(traced);
  const carries = table.carries === 'shared cache()' ? undefined : table.carries;
  const given = {};
  for (const pipe of [...table.pulls, ...table.lookups]) {
    const { records, total } = inputs.find((each) => each.pipe === pipe.name)!;
    const ids = records.map((each) => Number(textsOf(each).Id));
    given[pipe.name] = sources[pipe.from].filter(({ Id }) => ids.includes(Id));
    expect(given[pipe.name], context).toHaveLength(total!);
    // No more are listed than the record itself counted.
    const isWholeSet = pipe.multiplier && pipe.type !== 'lookup';
    if (!pipe.aggregates && !isWholeSet && !carries)
      expect(String(total), `${pipe.name} in ${context}`).toBe(stored[`${pipe.name}Count`]);
  }
  const own = (pipe) => ({ ...pipe, from: pipe.name });
  const alone = { ...table, carries, pulls: table.pulls.map(own), lookups: table.lookups.map(own) };
  // A round that gave this Key nothing has inputs of its own. Made from these instead, it could, so it may be left out.
  const some = [1, 2, 3, 4, 5, 6, 7].map((bits) => table.elements?.filter((_, at) => bits & (1 << at)));
  const rounds = carries === '_cacheRecord' && table.elements ? some : [table.elements];
  const again = rounds.map((elements) => analyse({ ...alone, elements }, given));
  const names = again[0].definition.attributes.map(({ name }) => name).filter((name) => !name.endsWith('Share'));
  const recomputed = again.flatMap(({ records }) =>
    records.map((out) => names.map((name) => out[name]?.toString() ?? null)),
  );
  expect(recomputed, `${context} ${JSON.stringify(stored)}`).toContainEqual(names.map((name) => stored[name]));
}

export async function recomputesFromInputs(engine: Awaited<ReturnType<typeof testTraces>>) {
  const { context, db, models, apply, load, run, rollback, change, idOf } = engine;
  const sources = {};
  const file = (records) => csv('Id,Code,Day,Qty', records.map(Object.values));
  for (const [at, name] of SOURCES.entries()) {
    const drawn = fc.sample(record, { seed: seed + at, numRuns: 16 - 5 * at });
    const records = (sources[name] = drawn.map((values, place) => ({ Id: at * 100 + place, ...values })));
    await apply({ name, defaultDataRange: 'all', attributes: ATTRIBUTES });
    await load(name, file([{ ...records[0], Qty: 77 }, ...records.slice(1, 4)]));
    await load(name, file([[999, 'a', '2026-01-31', 1]]));
    await rollback(name);
    await load(name, file(records.slice(4)));
    await change(name, 'update', { Id: String(records[0].Id) }, { Qty: String(records[0].Qty ?? '') });
  }
  let [made, checked] = [0, 0];

  async function stepsOf(name: string) {
    const [tracer, tableId] = [new Tracer(context, await models.current(context)), await idOf(name)];
    const versions =
      await db.textRows(sql`select _version from (${recordsSql(await pin(db, tableId, 'latest'), [])}) records
      order by md5(_version::text) limit ${TRACED}`);
    const records = await Promise.all(versions.map(([version]) => tracer.open({ tableId, version: Number(version) })));
    return { tracer, steps: await tracer.steps(records, ASKING) };
  }

  const holds = async (table) => {
    const { definition, records } = analyse(table, sources);
    fc.pre(records.length > 0 && records.length <= MOST_RECORDS);
    const name = `Generated${++made}`;
    const isInMemory = definition.storageType === 'inMemory';
    const reader = {
      name: `${name} read`,
      pipes: [{ from: name }],
      attributes: [{ name: 'Id', type: 'integer', expression: 'in.Id' }],
    };
    await apply({ ...definition, name }, ...(isInMemory ? [reader] : []));
    await run(isInMemory ? reader.name : name);
    const { tracer, steps } = await stepsOf(isInMemory ? reader.name : name);
    const own = isInMemory
      ? await tracer.steps(
          steps.flatMap(({ inputs }) => inputs[0]!.records),
          ASKING,
        )
      : steps;
    expect(own).toHaveLength(Math.min(records.length, TRACED));
    const described = JSON.stringify({ ...definition, carries: table.carries, attributes: undefined });
    for (const step of own) expectRecomputed(table, sources, step, described);
    checked += own.length;
  };
  await fc.assert(fc.asyncProperty(model, holds), { seed, numRuns, endOnFailure: true });
  expect(checked).toBeGreaterThan(numRuns);
}
