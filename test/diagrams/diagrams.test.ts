import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import type { Graph } from '../../src/diagram/graph.js';
import { ObjectsService } from '../../src/model/objects.service.js';
import { changing } from '../changes/support.js';
import { HOSTILE, testScreens, words } from '../portal/screens.js';
import { refusal, testEngine } from '../support/engine.js';
import { HTMX } from '../support/portal.js';
import { CUSTOMERS, ORDERS } from './support.js';

const portal = await testScreens();
const engine = await testEngine(portal);
const { context, models, modelFiles, table, load, run } = engine;
const { idOf, rows } = portal;
const designer = await portal.signIn('Designer');

const applyFile = (content: object) =>
  modelFiles.apply(context, JSON.stringify({ millrace: 1, ...content }), 'model.yaml');
const dumped = async (name: string) =>
  parse(await modelFiles.dump(context)).analysisModels.find((each) => each.name === name);
const graphAt = async (address: string) => JSON.parse((await designer.get(address)).text) as Graph;
const names = async (address: string) => (await graphAt(address)).nodes.map(({ name }) => name).sort();
const post = (address: string, fields: Record<string, unknown>) =>
  designer.post(address, fields as Record<string, string>, HTMX);
const copying = (name: string, from: string, more: object = {}) => ({
  name,
  pipes: [{ from }],
  attributes: [{ name: 'N', type: 'integer', expression: 'in.N' }],
  ...more,
});

async function diagram(name: string, tables: string[]) {
  await applyFile({ analysisModels: [{ name, tables }] });
  const { id } = [...(await models.current(context)).analysisModels.values()].find((each) => each.name === name)!;
  return { id, graph: `/analysis-models/${id}/graph` };
}

await load('Source', 'N\n1\n2\n');
await engine.apply(copying('Middle', 'Source'), copying('End', 'Middle'), copying('Aside', 'Source'));
const [source, middle, end] = [await idOf('Source'), await idOf('Middle'), await idOf('End')];

describe('an Analysis Model', () => {
  test('is offered for the whole model, or around one table, and can be saved', async () => {
    expect(await names('/analysis-models/graph')).toEqual(['Aside', 'End', 'Middle', 'Source']);
    expect(await names(`/analysis-models/graph?around=${middle}`)).toEqual(['End', 'Middle', 'Source']);
    const save = { kind: 'analysis-model', name: 'Saved', tables: `${source},${end}`, positions: `${end}:8:-16` };
    await post('/diagrams', save);
    expect(await dumped('Saved')).toEqual({ name: 'Saved', tables: ['Source', 'End'], positions: { End: '8, -16' } });
    expect(JSON.parse((await post('/diagrams', save)).text).problem).toContain('already named "Saved"');
    expect(JSON.parse((await post('/diagrams', { ...save, name: ' ' })).text).problem).toContain('Name');
  });

  test('gains a table with all its inputs, and lets go of one that is taken off or deleted', async () => {
    const { id, graph } = await diagram('Growing', ['End']);
    expect((await graphAt(graph)).nodes[0].label).toContain('1 input not shown');
    await post(`/diagrams/${id}/tables`, { table: end, neighbours: true });
    const made = JSON.parse(
      (await post('/diagrams/tables', { kind: 'table', name: HOSTILE, diagram: id, from: end })).text,
    );
    const { nodes, edges } = await graphAt(graph);
    expect(nodes.map(({ name }) => name)).toEqual(['End', 'Middle', 'Source', HOSTILE]);
    expect(nodes[3].html).not.toContain(HOSTILE);
    expect(edges.at(-1)).toMatchObject({ from: end, to: made.id, name: 'in' });
    expect(await table(HOSTILE)).toMatchObject({ defaultDataRange: 'latest' });
    await post(`/diagrams/${id}/positions`, { moved: `${made.id}:1:1,${source}:2:2,${end}:3:3` });
    await engine.services.get(ObjectsService).remove(context, made.id);
    await post(`/diagrams/${id}/remove`, { tables: source });
    expect(await dumped('Growing')).toEqual({ name: 'Growing', tables: ['End', 'Middle'], positions: { End: '3, 3' } });
    expect(words((await designer.get(`/tabs/table/${end}`, HTMX)).text)).toMatch(
      /Analysis Models Saved 2 tables Growing 2 tables/,
    );
  });

  test("keeps everyone's drags, with no audit entry and no conflict with its open tab", async () => {
    const { id, graph } = await diagram('Dragged', ['Source', 'Middle']);
    const tab = (await designer.get(`/tabs/analysis-model/${id}`, HTMX)).text;
    const entries = () => rows('select count(*) from millrace.audit_entry');
    const before = await entries();
    await post(`/diagrams/${id}/positions`, { moved: `${source}:40:8`, others: `${middle}:0:0` });
    await post(`/diagrams/${id}/positions`, { moved: `${middle}:400:80`, others: `${source}:0:0,${end}:5:5` });
    expect(await entries()).toEqual(before);
    const _opened = words(/name="_opened" value="(.*?)"/.exec(tab)![1]);
    const fields: [string, string][] = [
      ['_opened', _opened],
      ['name', 'Dragged'],
      ['description', 'Edited'],
      ['tables', 'Source'],
      ['tables', 'Middle'],
    ];
    expect((await designer.post(`/tabs/analysis-model/${id}`, fields, HTMX)).status).toBe(200);
    expect((await graphAt(graph)).nodes.map(({ position }) => position)).toEqual([
      [40, 8],
      [400, 80],
    ]);
    await post(`/diagrams/${id}/arrange`, {});
    expect(await dumped('Dragged')).toEqual({ name: 'Dragged', description: 'Edited', tables: ['Source', 'Middle'] });
  });

  test('says what is out of date, and why', async () => {
    const { graph } = await diagram('States', ['Source', 'Middle', 'End']);
    const states = async () =>
      (await graphAt(graph)).nodes.map(({ label, html }) =>
        [label, /badge warning" title="(.*?)"/.exec(html)?.[1]].filter(Boolean).join(': '),
      );
    expect(await states()).toEqual([
      'Source, Table, 2 records',
      'Middle, Calculate, Not run yet',
      'End, Calculate, Not run yet',
    ]);
    await run('End');
    expect((await states()).slice(1)).toEqual(['Middle, Calculate, 2 records', 'End, Calculate, 2 records']);
    await changing(engine).insert('Source', { N: 3 });
    expect(await states()).toEqual([
      'Source, Table, 3 records',
      'Middle, Calculate, 2 records, Out of date: Source has changed since it ran.',
      'End, Calculate, 2 records, Out of date: Middle, which feeds it, is out of date.',
    ]);
    await post('/diagrams/static', { id: middle, static: true });
    expect((await states()).slice(1)).toEqual([
      expect.stringContaining('Static, Out of date'),
      'End, Calculate, 2 records',
    ]);
    await post('/diagrams/static', { id: middle, static: false });
    await run('End');
    await engine.editAttribute('End', 'N', { expression: 'in.N / 0' });
    expect((await states())[2]).toBe(
      'End, Calculate, 3 records, Out of date: Its definition has changed since it ran.',
    );
    await refusal(run('End'));
    expect((await states())[2]).toBe('End, Calculate, 3 records, Failed');
    await engine.editAttribute('End', 'N', { expression: 'in.Missing' });
    expect((await states())[2]).toBe('End, Calculate, 3 records, 1 error');
    await engine.editAttribute('End', 'N', { expression: 'in.N' });
  });

  test('says when a table that adds up has data to read, or a period is due', async () => {
    const daily = {
      name: 'Daily',
      period: 'daily',
      inputMultiplier: '[1]',
      attributes: [{ name: 'N', expression: '"a"' }],
    };
    const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
    await engine.apply(copying('Adding', 'Source', { defaultDataRange: 'all' }), { ...daily, startDate: daysAgo(2) });
    const { graph } = await diagram('Due', ['Adding', 'Daily']);
    const reasons = async () =>
      (await graphAt(graph)).nodes.map(({ html }) => /warning" title="(.*?)"/.exec(html)?.[1]);
    for (const name of ['Adding', 'Daily']) await run(name);
    expect(await reasons()).toEqual([undefined, undefined]);
    await load('Source', 'N\n7\n', { force: true });
    await engine.rollback('Daily');
    expect(await reasons()).toEqual(['Source has data that it has not read.', 'A finished period has not been built.']);
  });

  test('lights up as a run passes', async () => {
    const { graph } = await diagram('Live', ['Source', 'Middle', 'End']);
    const held = await engine.hold('Middle');
    const running = run('End', { force: true });
    await held.reached();
    // A step's start is stored at the run's next check-in.
    const states = async () =>
      (await graphAt(`${graph}?quick=true`)).nodes.map(({ label }) => label.split(', ').at(-1));
    await expect.poll(states, { timeout: 10_000 }).toEqual(['1 record', 'Running', 'Waiting']);
    const during = await graphAt(`${graph}?quick=true`);
    expect([during.edges.map(({ look }) => look), during.run?.isGoing]).toEqual([['pull running', 'pull'], true]);
    await held.release();
    await running;
    const after = await graphAt(`${graph}?run=${during.run?.id}`);
    expect(after.nodes.map(({ look }) => look)).toEqual(['stored', 'computed complete', 'computed complete']);
    expect(words(after.run!.html)).toMatch(/^End ran in/);
    expect((await graphAt(graph)).run).toBeUndefined();
  });

  test('makes a pipe of the chosen type, and Static changes nothing else of it', async () => {
    const { id } = JSON.parse(
      (await post('/diagrams/pipes', { from: source, to: await idOf('Aside'), type: 'push' })).text,
    );
    const pipe = async () => (await table('Aside')).pipes[1];
    const before = await pipe();
    expect(before).toMatchObject({ id, name: 'in2', type: 'push', sourceId: source });
    await post('/diagrams/static', { id, static: true });
    expect(await pipe()).toEqual({ ...before, static: true });
  });

  test('refuses bad input, saying why', async () => {
    const { id } = await diagram('Guarded', ['Source']);
    const files = JSON.parse((await post('/diagrams/tables', { kind: 'file-table', name: 'Scans' })).text).id;
    const refused: [string, object, string][] = [
      [`/diagrams/${id}/positions`, { moved: `${source}:1.5:x` }, '"moved" is missing or not valid.'],
      [`/diagrams/${id}/tables`, { table: 999_999 }, 'There is no such table.'],
      [`/diagrams/${source}/arrange`, {}, 'There is no such diagram.'],
      ['/diagrams/pipes', { from: source, to: files, type: 'pull' }, 'no pipe can be added to it'],
      ['/diagrams/static', { id, static: true }, 'Guarded cannot be Static.'],
      ['/diagrams/tables', { kind: 'sequence', name: 'A' }, 'There is no such kind of table.'],
      ['/diagrams/tables', { kind: 'table', name: 'Lost', diagram: source }, 'There is no such diagram.'],
    ];
    for (const [address, fields, message] of refused)
      expect(words((await post(address, { ...fields })).text)).toContain(message);
    expect(await idOf('Lost')).toBeUndefined();
    expect((await designer.get(`/erds/${id}`)).status).toBe(404);
    const file = (more: object) => refusal(applyFile({ analysisModels: [{ name: 'Bad', ...more }] }));
    expect(await file({ tables: ['Sauce'] })).toContain('There is no table "Sauce".');
    expect(await file({ tables: ['Source'], positions: { Source: 'left' } })).toContain(
      'must each be two whole numbers',
    );
    expect(await file({ tables: Array(501).fill('Source') })).toContain('Tables can have up to 500.');
  });
});

test('every kind of table can be created on the canvas, and shows only what suits it', async () => {
  const { id, graph } = await diagram('Kinds', []);
  const kinds = [...(await designer.get(`/analysis-models/${id}`)).text.matchAll(/name="kind" value="(.*?)"/g)].map(
    ([, kind]) => kind,
  );
  for (const kind of kinds) await post('/diagrams/tables', { kind, name: `A ${kind}`, diagram: id });
  const { nodes } = await graphAt(graph);
  expect(nodes.map(({ name }) => name)).toEqual(kinds.map((kind) => `A ${kind}`));
  const actions = Object.fromEntries(nodes.map(({ name, actions }) => [name, actions.join(' ')]));
  expect(actions).toMatchObject({
    'A table': 'data recordsets properties connect remove',
    'A file-collector': 'run static data properties connect remove',
    'A file-exporter': 'run static properties remove',
  });
  expect(await names('/erds/graph')).not.toContain('A file-collector');
});

test('on an ERD, a drag either way makes the relationship from the key', async () => {
  await engine.apply(CUSTOMERS, { ...ORDERS, relationships: [] });
  const [customers, orders] = [await table('Customers'), await table('Orders')];
  const drag = (attribute: number) =>
    post('/diagrams/relationships', {
      from: orders.id,
      fromAttribute: orders.attributes[attribute].id,
      to: customers.id,
      toAttribute: customers.attributes[0].id,
    });
  expect(words((await drag(2)).text)).toContain('No relationship was made. Note has the type String');
  await drag(1);
  expect(words((await drag(1)).text)).toContain('Customer is already the foreign key of Customers.');
  const { nodes, edges } = await graphAt(`/erds/graph?around=${customers.id}`);
  expect(nodes.map(({ html }) => words(html))).toEqual([
    'Customers 0 records Id Integer Name String Town String',
    'Orders 0 records Number Integer Customer Integer Note String',
  ]);
  expect(edges).toMatchObject([
    { from: customers.id, to: orders.id, fromRow: customers.attributes[0].id, toRow: orders.attributes[1].id },
  ]);
});
