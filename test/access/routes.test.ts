import { RequestMethod } from '@nestjs/common';
import { MetadataScanner, ModulesContainer } from '@nestjs/core';
import { expect, test } from 'vitest';
import { ACCESS_RULE } from '../../src/access/guard.js';
import { testPortal } from '../support/portal.js';
import { isApi, ROLES, ROUTES } from './listed-routes.js';

const portal = await testPortal();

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

test('a first visit offers the demo, which is never put beside tables that are there', async () => {
  const designer = await portal.signIn('Designer');
  expect((await designer.get('/')).text).toContain('Open the demo');
  expect((await designer.post('/demo')).location).toBe('/');
  expect((await designer.get('/')).text).toMatch(/Credit control[^]*Mismatches/);
  expect((await designer.post('/demo')).text).toContain('this one has some');
});

test('each route sends a stranger to sign in, and admits just the roles that hold its privilege', async () => {
  const stranger = portal.visitor();
  await stranger.get('/sign-in');
  const roles = await Promise.all(
    Object.entries(ROLES).map(async ([role, privileges]) => ({
      role,
      privileges,
      client: await portal.signIn(role as 'Viewer'),
    })),
  );
  // The API takes tokens, and its own tests try each of its routes in the same way.
  for (const [route, rule] of Object.entries(ROUTES).filter(([route, rule]) => rule !== 'public' && !isApi(route))) {
    // No object has this id, so that a role which is admitted changes nothing.
    const [method, path = ''] = route.replace(/:\w+/g, '999').split(' ');
    const ask = (client: typeof stranger) =>
      client.send(path, { method, headers: { 'X-CSRF-Token': client.csrfToken } });
    expect((await ask(stranger)).location, route).toMatch(/^\/sign-in/);
    for (const { role, privileges, client } of roles) {
      const { status, text, location } = await ask(client);
      // Another user's account takes an administrator.
      const needed = route.includes(':userId') ? 'administer' : rule;
      expect(text.includes('Your role does not allow'), `${route} as ${role}`).toBe(!privileges.includes(needed));
      expect([status >= 500, location?.startsWith('/sign-in') ?? false], `${route} as ${role}`).toEqual([false, false]);
      // Ending the other sessions renews this one's token.
      if (route.endsWith('end-sessions')) await client.get('/account');
    }
  }
});

test('the health check answers without a session', async () => {
  const { status, text, headers } = await portal.visitor().get('/healthz');
  expect([status, text, headers.get('set-cookie')]).toEqual([200, 'ok', null]);
});
