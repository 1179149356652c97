import { expect, test } from 'vitest';
import { fileKeyOf } from '../../src/model/object-type.js';
import { rootsOf } from '../../src/model/object-types.js';
import { FILE_TYPES } from '../../src/model/registry.js';
import { HTMX } from '../support/portal.js';
import { isApi, ROLES, ROUTES } from './listed-routes.js';
import { MARKER, restrictedInstallation } from './restricted.js';

const { engine, person, plan, work } = await restrictedInstallation();
const { pool, context } = engine;
const model = await engine.models.current(context);
const tables = [...model.tables.values()];
const [salaries, desks] = [await engine.table('Salaries'), await engine.table('Desks')];

type Person = Awaited<ReturnType<typeof person>>;
type Table = (typeof tables)[number];

const idsIn = async (table: string, condition = 'true'): Promise<number[]> =>
  (await pool.query(`select id from millrace.${table} entry where ${condition} order by id`)).rows.map(({ id }) => id);
const children = (key: 'views' | 'actions' | 'pipes') =>
  tables.flatMap((table): Table[typeof key][number][] => [...table[key]]);
const lastOf = (table: Table) => [...table.attributes.slice(0, 1), ...table.pipes.slice(0, 1)];
const idsOf = (objects: readonly { id: number }[]) => objects.map(({ id }) => id);

/** What a parameter may stand for, by the word before it. One that is not known here is tried with every table. */
async function candidates(word: string, name: string, table: Table | undefined, byName: boolean): Promise<unknown[]> {
  const either = (objects: readonly { id: number; name: string }[]) =>
    objects.map((each) => (byName && name !== 'id' ? each.name : each.id));
  if (name === 'type') return ['object'];
  const rootType = FILE_TYPES.find((type) => fileKeyOf(type) === word);
  if (name === 'name' && rootType) return either([...rootsOf(rootType, model).values()]);
  if (name === 'name' && table && word in table) return either(table[word as 'pipes'].slice(0, 2));
  if (['uid', 'version', 'position', 'name', 'entryId', 'key'].includes(name)) return [name === 'position' ? 0 : 1];
  if (name === 'pipeId') return idsOf(table?.pipes ?? []);
  if (word === 'attributes' || word === 'selection') return either((table ?? desks).attributes.slice(0, 3));
  if (word === 'recordsets') return idsIn('recordset', table ? `table_id = ${table.id}` : 'true');
  if (word === 'views' || word === 'actions') return either(table ? table[word] : children(word));
  if (word === 'object')
    return idsOf([
      ...tables,
      ...[salaries, ...tables.filter((each) => !each.followsInputs)].flatMap(lastOf),
      ...salaries.views,
      plan,
    ]);
  if (['console', 'runs', 'activities', 'import'].includes(word)) return idsIn('activity');
  if (word === 'task-plans') return either([plan]);
  if (['analysis-models', 'erds', 'diagrams'].includes(word)) return [...model.analysisModels.keys()];
  if (word === 'audit') return idsIn('audit_entry', `object_id = ${salaries.id} or entry::text like '%${MARKER}%'`);
  const listed = { 'temp-tables': 'temp_table', 'managed-files': 'managed_file', exports: 'export' }[word];
  return listed ? idsIn(listed) : either(tables);
}

async function addressesOf(route: string) {
  let found: { path: string; table?: Table }[] = [{ path: '' }];
  for (const part of route.split(' ')[1].split('/').slice(1)) {
    const next: typeof found = [];
    for (const { path, table } of found) {
      const word = path.split('/').at(-1) ?? '';
      for (const value of part.startsWith(':') ? await candidates(word, part.slice(1), table, isApi(route)) : [part]) {
        const named = word === 'tables' ? tables.find(({ id, name }) => value === id || value === name) : undefined;
        next.push({ path: `${path}/${encodeURIComponent(String(value))}`, table: table ?? named });
      }
    }
    found = next;
  }
  return found.map(({ path }) => path);
}

/** As much as any form asks for, aimed at the restricted table. */
const FORM = {
  ...{ _opened: '{}', _table: String(salaries.id), _control: 'expression', expression: 'in.Note', from: 'Salaries' },
  ...{ screen: `/tables/${salaries.id}`, name: '', key: 'a-key' },
};

const deletes = (route: string) => Number(/^DELETE|\/delete$/.test(route));
/** What an outsider can delete is kept for the other routes to use. */
const IN_ORDER = Object.entries(ROUTES).toSorted(([a], [b]) => deletes(a) - deletes(b));

/** The routes that gave the marker to this person, and those that met a fault. */
async function walk({ role, client, token }: Person, isTried: (route: string) => boolean) {
  const [telling, faults] = [new Set<string>(), new Set<string>()];
  for (const [route, rule] of IN_ORDER) {
    const [method] = route.split(' ');
    if (!isTried(route) || !ROLES[role].includes(rule) || route.includes('/account')) continue;
    const headers = isApi(route)
      ? { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' }
      : { ...HTMX, 'X-CSRF-Token': client.csrfToken };
    const body = method === 'GET' ? undefined : isApi(route) ? '{}' : new URLSearchParams(FORM);
    const ask = async (path: string) => {
      const reply = await client.send(path, { method, headers, body });
      if (`${reply.text} ${[...reply.headers].join()}`.toLowerCase().includes(MARKER)) telling.add(route);
      if (reply.status >= 500) faults.add(`${method} ${path}`);
    };
    const addresses = await addressesOf(route);
    if (method === 'GET') await Promise.all(addresses.map(ask));
    else for (const path of addresses) await ask(path);
  }
  return { telling: [...telling], faults: [...faults] };
}

const reads = (route: string) => route.startsWith('GET');

test('the walk finds the marker all over, for a member of the group', async () => {
  const { telling, faults } = await walk(
    await person('Designer', true),
    (route) => reads(route) || /\/(preview|search|show)$|selection/.test(route),
  );
  expect(faults).toEqual([]);
  expect(telling).toEqual(
    expect.arrayContaining([
      'GET /tables/:id',
      'GET /views/:id',
      'GET /views/:id/download',
      'GET /tables/:id/compare',
      'GET /tables/:id/compare/download',
      'GET /api/tables/:table/compare/records',
      'GET /api/tables/:table/compare/download',
      'GET /tables/:id/records/:uid',
      'GET /tables/:id/records/:uid/related',
      'GET /tables/:id/attributes/:attributeId/targets',
      'GET /tables/:id/recordsets/:recordsetId/original',
      'GET /tables/:id/recordsets/:recordsetId/unmatched/:pipeId',
      'GET /tables/:id/trace/:version',
      'GET /api/tables/:table/trace/:version',
      'GET /files/:id/:uid/:name',
      'GET /managed-files/:id',
      'GET /collectors/:id/ledger',
      'GET /console/:id',
      'GET /console/:id/log',
      'GET /audit',
      'GET /audit/download',
      'GET /api/tables/:table/records',
      'GET /api/activities/:id/log',
      'GET /api/audit/:id',
      'POST /api/tables/:table/search',
      'POST /collectors/:id/preview',
      'POST /tabs/:type/:id/expression/preview',
      'POST /views/:id/selection/:attribute',
    ]),
  );
});

test.each(['Viewer', 'Editor', 'Designer'] as const)(
  'no route gives it to an outside %s, or changes its table',
  async (role) => {
    const outsider = await person(role);
    const state = async () => [
      await engine.table('Salaries'),
      await engine.read('Salaries', ['Code', 'Note']),
      await engine.statuses('Derived'),
      await idsIn('temp_table'),
    ];
    const before = await state();
    const clean = { telling: [], faults: [] };
    // Designers hold every privilege of the others, so theirs is the walk that looks both before and after.
    if (role === 'Designer') expect(await walk(outsider, reads)).toEqual(clean);
    expect(await walk(outsider, (route) => !reads(route))).toEqual(clean);
    await work();
    expect(await walk(outsider, reads)).toEqual(clean);
    expect(await state()).toEqual(before);
  },
);
