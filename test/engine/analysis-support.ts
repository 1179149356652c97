import { testEngine } from '../support/engine.js';

/** `{ Net: 'decimal = in.Qty * 2' }`, or with more fields `{ Net: ['decimal = …', { cached: true }] }`. */
export function attributes(shorthand: Record<string, string | [string, object]>) {
  return Object.entries(shorthand).map(([name, given]) => {
    const [text, more] = typeof given === 'string' ? [given, {}] : given;
    const [, type, expression] = /^(\w+)(?: = (.*))?$/s.exec(text) ?? [];
    return { name, type, expression, ...more };
  });
}

export async function testAnalysis() {
  const engine = await testEngine();
  let made = 0;

  /** Applies a table under a new name. */
  async function define(table: object, shorthand: Parameters<typeof attributes>[0]) {
    const name = `Out${++made}`;
    await engine.apply({ name, ...table, attributes: attributes(shorthand) });
    return name;
  }

  /** Runs a new table. Each record is its stored values with a space between them, and a dash for null. */
  async function outcome(table: object, shorthand: Parameters<typeof attributes>[0]) {
    const name = await define(table, shorthand);
    const log = await engine.run(name);
    const stored = attributes(shorthand).flatMap((each) => (each.local ? [] : [each.name]));
    const records = (await engine.read(name, stored)).map((values) => values.map((each) => each ?? '-').join(' '));
    return { name, log, records, counts: (await engine.recordsets(name))[0].pipeCounts };
  }

  const computed = async (...given: Parameters<typeof outcome>) => (await outcome(...given)).records;
  return { ...engine, define, outcome, computed };
}
