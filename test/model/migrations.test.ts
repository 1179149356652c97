import { expect, test } from 'vitest';
import { testEngine } from '../support/engine.js';

const { db } = await testEngine();

test('the migrations make exactly what the entities describe', async () => {
  const { dataSource } = db.manager;
  expect(dataSource.entityMetadatas.map(({ tableName }) => tableName)).toEqual(
    expect.arrayContaining(['table', 'attribute', 'pipe', 'recordset', 'activity', 'audit_entry']),
  );
  const { upQueries } = await dataSource.driver.createSchemaBuilder().log();
  expect(upQueries.map(({ query }) => query)).toEqual([]);
});
