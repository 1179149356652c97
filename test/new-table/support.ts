import { readFileSync } from 'node:fs';
import { storedAttributes } from '../../src/engine/model.js';
import { interview } from '../../src/new-table/interview.js';
import { NewTableService } from '../../src/new-table/new-table.service.js';
import { scenarioNamed } from '../../src/new-table/scenarios.js';
import { isAuditAttribute } from '../../src/table/audit-manual-changes.js';
import { testEngine } from '../support/engine.js';

export const EXAMPLES = new URL('../../examples/', import.meta.url);
export const example = (path: string) => readFileSync(new URL(path, EXAMPLES), 'utf8');

const listed = (answers: object) =>
  Object.fromEntries(Object.entries(answers).map(([key, value]) => [key, [value].flat()]));

export async function testNewTable() {
  const engine = await testEngine();
  const { context, models, table, read } = engine;

  /** What is not answered is left as New Table proposes it. */
  const ask = async (scenario: string, answers: object) =>
    interview(scenarioNamed(scenario), await models.current(context), listed(answers));
  const create = (scenario: string, name: string, answers: object) =>
    new NewTableService(models).create(context, scenarioNamed(scenario), name, listed(answers));

  /** The heading and the records, as the lines of a CSV file. */
  async function lines(name: string) {
    const attributes = storedAttributes(await table(name)).filter((each) => !isAuditAttribute(each));
    const names = attributes.map((each) => each.name);
    const written = (value, at) => (attributes[at].type === 'trueFalse' ? { t: true, f: false }[value] : value);
    return [names, ...(await read(name, names)).map((values) => values.map(written))].map((values) => values.join());
  }

  return { ...engine, ask, create, lines };
}
