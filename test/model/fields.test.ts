import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { ModelService } from '../../src/model/model.service.js';
import { childTypesOf, objectsOf, rootsOf } from '../../src/model/object-types.js';
import { FILE_TYPES } from '../../src/model/registry.js';
import { fieldsOf } from '../../src/property-tab/declaration.js';
import { secretFieldsOf } from '../../src/property-tab/kinds/secret.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { testEngine } from '../support/engine.js';
import { HTMX, signInOn, testPortal } from '../support/portal.js';
import { tabsOn } from '../support/tabs.js';
import { EVERY_FIELD } from './every-field.js';

async function installation() {
  const portal = await testPortal();
  const { modelFiles, context } = await testEngine(portal);
  const models = portal.app.get(ModelService);
  /** Parents before their children. */
  const objects = async () => {
    const model = await models.current(portal.context);
    return FILE_TYPES.flatMap((rootType) =>
      [rootType, ...childTypesOf(rootType)].flatMap((type) =>
        [...rootsOf(rootType, model).values()].flatMap((root) =>
          objectsOf(type, root).map((object) => ({
            type,
            root,
            object,
            place: `${root.name} ${type.declaration.name} ${object.name}`,
          })),
        ),
      ),
    );
  };
  const apply = (text: string) => modelFiles.apply(context, text, 'model.yaml');
  return { portal, objects, apply, dump: () => modelFiles.dump(context) };
}

const original = await installation();
await original.apply(JSON.stringify(EVERY_FIELD));

test('every declared field goes from a model file to the database', async () => {
  const objects = await original.objects();
  const neverSet = [...new Set(objects.map(({ type }) => type))].flatMap((type) =>
    fieldsOf(type.declaration).filter(
      (field) =>
        !secretFieldsOf(type.declaration).includes(field) &&
        objects.every((each) => each.type !== type || isDeepStrictEqual(each.object[field.property], field.default)),
    ),
  );
  expect(neverSet.map(({ label }) => label)).toEqual([]);
});

test('every field survives a dump, applied to the same database or to another', async () => {
  const text = await original.dump();
  expect(await original.apply(text)).toEqual([]);
  expect(await original.apply(JSON.stringify(EVERY_FIELD))).toEqual([]);
  const other = await installation();
  await other.apply(text);
  expect(await other.dump()).toBe(text);
});

test('every field goes from its tab to the database', async () => {
  const page = await (await launchBrowser()).newPage();
  await page.goto(original.portal.baseUrl);
  await signInOn(page, await original.portal.addUser('Administrator'));
  const copy = await installation();
  const client = await copy.portal.signIn('Administrator');
  const find = async (place: string) => (await copy.objects()).find((each) => each.place === place)?.object;
  const post = async (url: string, fields: [string, string][]) => {
    const { status, text } = await client.post(url, fields, HTMX);
    expect(status, `${JSON.stringify(fields)}: ${text.match(/role="alert">.*/g)?.join(' ')}`).toBe(200);
  };

  // First bare objects, since fields name each other.
  const objects = await original.objects();
  for (const { type, root, object, place } of objects) {
    if (await find(place)) continue;
    const table = type.list && (await find(`${root.name} ${root['kind']} ${root.name}`));
    const source = objects.find((each) => each.object.id === object['sourceId']);
    const fields = { _opened: '{}', _table: String(table?.id), name: object.name, from: source?.object.name ?? '' };
    await post(`/tabs/${type.declaration.name}/new`, Object.entries(fields));
  }
  for (const { type, object, place } of objects) {
    const html = await (
      await page.request.get(`${original.portal.baseUrl}/tabs/object/${object.id}`, { headers: HTMX })
    ).text();
    const url = `/tabs/${type.declaration.name}/${(await find(place))?.id}`;
    const [wanted, bare] = await page.evaluate(
      (tabs) =>
        tabs.map(
          (tab) => [...new FormData(new DOMParser().parseFromString(tab, 'text/html').forms[0])] as [string, string][],
        ),
      [html, (await client.get(url, HTMX)).text],
    );
    const isOwn = ([name]: [string, string]) => name.startsWith('_');
    await post(url, [
      ...wanted.filter((pair) => !isOwn(pair)),
      ...bare.filter(isOwn),
      ['_confirmed', 'filter keepDays keepSupersededDays auditManualChanges'],
    ]);
  }
  expect(await copy.dump()).toBe(await original.dump());

  for (const place of ['Moves table Moves', 'Moves attribute Status', 'Matched pipe each', 'Matched pipe all']) {
    await page.evaluate(() => sessionStorage.clear());
    await page.goto(
      `${original.portal.baseUrl}/tabs/object/${objects.find((each) => each.place === place)?.object.id}`,
    );
    await tabsOn(page).settled();
    await expectAccessible(page);
  }
});
