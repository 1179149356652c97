import { RequestMethod } from '@nestjs/common';
import { MetadataScanner, ModulesContainer } from '@nestjs/core';
import { expect, test } from 'vitest';
import { built, testPortal } from '../support/portal.js';

/** Every route, with the privilege that it needs. */
const ROUTES: Record<string, string> = Object.assign(
  {},
  ...Object.values(import.meta.glob('./routes/*.ts', { eager: true, import: 'default' })),
);

const portal = await testPortal();
const { ACCESS_RULE } = await built('access/guard');

function servedRoutes() {
  const routes: Record<string, string> = {};
  const controllers = [...portal.app.get(ModulesContainer).values()].flatMap((module) => [
    ...module.controllers.values(),
  ]);
  for (const controller of controllers.map(({ metatype }) => metatype as new () => object)) {
    for (const name of new MetadataScanner().getAllMethodNames(controller.prototype)) {
      const handler = controller.prototype[name];
      const method = RequestMethod[Reflect.getMetadata('method', handler)];
      if (!method) continue;
      const rule = Reflect.getMetadata(ACCESS_RULE, handler) ?? Reflect.getMetadata(ACCESS_RULE, controller);
      for (const prefix of [Reflect.getMetadata('path', controller)].flat()) {
        for (const path of [Reflect.getMetadata('path', handler)].flat()) {
          routes[`${method} /${`${prefix}/${path}`.split('/').filter(Boolean).join('/')}`] = rule ?? 'unmarked';
        }
      }
    }
  }
  return routes;
}

test('every route is listed with its privilege', () => {
  expect(servedRoutes()).toEqual(ROUTES);
  expect(Object.values(ROUTES)).not.toContain('unmarked');
});

test('a route that is not public sends a visitor to sign in, and refuses a role without its privilege', async () => {
  const visitor = portal.visitor();
  await visitor.get('/sign-in');
  const roleBelow = {
    edit: await portal.signIn('Viewer'),
    design: await portal.signIn('Editor'),
    administer: await portal.signIn('Designer'),
  } as Record<string, typeof visitor | undefined>;
  for (const [route, rule] of Object.entries(ROUTES).filter(([, rule]) => rule !== 'public')) {
    const [method, path = ''] = route.replace(/:\w+/g, '1').split(' ');
    const ask = (client: typeof visitor) =>
      client.send(path, { method, headers: { 'X-CSRF-Token': client.csrfToken } });
    expect((await ask(visitor)).location, route).toMatch(/^\/sign-in/);
    const lesser = roleBelow[rule];
    if (lesser) expect((await ask(lesser)).text, route).toContain('Your role does not allow');
  }
});

test('the health check answers without a session', async () => {
  const { status, text, headers } = await portal.visitor().get('/healthz');
  expect([status, text, headers.get('set-cookie')]).toEqual([200, 'ok', null]);
});
