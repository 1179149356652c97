import 'reflect-metadata';
import { Injectable } from '@nestjs/common';
import { expect, test } from 'vitest';
import { Database } from '../../src/platform/database/database.js';
import { expectAccessible, launchBrowser } from '../support/browser.js';
import { testDatabase } from '../support/database.js';

const { pool } = await testDatabase();

test('test databases are migrated, apart from each other, and use the session options of the program', async () => {
  await pool.query('create table millrace.mine ()');
  const other = await testDatabase();
  const { rows } = await other.pool.query(
    `select to_regclass('millrace.mine') as mine, count(*) > 0 as migrated, current_setting('jit') as jit
     from millrace.migrations`,
  );
  expect(rows).toEqual([{ mine: null, migrated: true, jit: 'off' }]);
});

test('decorators record the types that Nest injects by', () => {
  @Injectable()
  class Service {
    constructor(readonly db: Database) {}
  }
  expect(Reflect.getMetadata('design:paramtypes', Service)).toEqual([Database]);
});

test('the accessibility check tells a good page from a bad one under a strict content security policy', async () => {
  const page = await (await launchBrowser()).newPage();
  const show = (content: string) =>
    page.setContent(`<!doctype html><html lang="en"><title>Page</title>
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'"><main><h1>Page</h1>${content}</main>`);
  await show('<label>Name <input></label>');
  await expectAccessible(page);
  await show('<input>');
  await expect(expectAccessible(page)).rejects.toThrow('Accessibility');
});
