import { expect } from 'vitest';
import { previewPrune, prune } from '../../src/engine/retention/prune.js';
import { restore } from '../../src/engine/rollback/restore.js';
import { previewRollback, rollBack } from '../../src/engine/rollback/rollback.js';
import { pin } from '../../src/engine/storage/pin.js';
import { RetentionService } from '../../src/retention/retention.service.js';
import { changing } from '../changes/support.js';
import { testEngine } from '../support/engine.js';

export async function testHistory() {
  const engine = await testEngine();
  const { context, db, pool, models, table } = engine;
  const model = () => models.current(context);
  const choose = async (name, choice) => (name ? { ...choice, tableId: (await table(name)).id } : choice);

  /** The stored counts agree with the records that are read, and with the rows that are stored. */
  async function expectSound(name: string) {
    const { id } = await table(name);
    for (const range of ['latest', 'all'] as const) {
      for (const history of [false, true]) {
        const { length } = await engine.read(name, [], { range, history });
        expect((await pin(db, id, range, history)).records, `${range} ${history}`).toBe(length);
      }
    }
    const { rows } = await pool.query('select id from millrace.segment where table_id = $1', [id]);
    const stored = rows.map((segment) => `(select count(*) from millrace_data.s${segment.id})`).join(' + ');
    const counted = `select sum(records) from millrace.recordset where table_id = ${id}`;
    expect((await pool.query(`select ${stored} - coalesce((${counted}), 0) as gap`)).rows).toEqual([{ gap: '0' }]);
  }

  return {
    ...engine,
    ...changing(engine),
    model,
    expectSound,
    retention: engine.services.get(RetentionService),
    /** Oldest first. */
    ids: async (name: string) => (await engine.recordsets(name)).map(({ id }) => id).reverse(),
    lines: async (name: string, attributes: string, request = {}) =>
      (await engine.read(name, attributes.split(','), request)).map((values) => values.join(':')).join(' '),
    undo: async (name: string | null, choice, options = {}) =>
      rollBack(context, await model(), await choose(name, choice), options),
    preview: async (name: string | null, choice, options = {}) =>
      previewRollback(context, await model(), await choose(name, choice), options),
    restore: async (name: string, options = {}) => restore(context, await model(), await table(name), options),
    prune: async (name: string, previewed?: string) => prune(context, await model(), await table(name), previewed),
    previewPrune: async (name: string) => previewPrune(context, await model(), await table(name)),
    /** Moves the table's rollbacks into the past. */
    age: async (name: string, days: number) =>
      pool.query(
        'update millrace.recordset set rolled_back_at = rolled_back_at - make_interval(days => $2) where table_id = $1',
        [(await table(name)).id, days],
      ),
  };
}

export const CODE = { name: 'Code', type: 'string' };
export const RATE = { name: 'Rate', type: 'integer' };
export const RATES = 'Code,Rate\nA,10\nB,20\n';

export function daysAgo(days: number) {
  return new Date(Date.now() - days * 864e5).toISOString().slice(0, 10);
}

export function total(name: string, from: string, attribute = 'Rate', more = {}) {
  const attributes = [{ name: 'Sum', type: 'integer', expression: `sum(in.${attribute})` }];
  return { name, type: 'aggregate', pipes: [{ name: 'in', from }], attributes, ...more };
}

export function daily(name: string, days: number, more = {}) {
  const attributes = [{ name: 'Day', type: 'date', expression: '_fromDate' }];
  return { name, period: 'daily', startDate: daysAgo(days), inputMultiplier: '[1]', attributes, ...more };
}

/** Adds each batch of its source to a balance for each code. */
export function balances(name: string, from: string, more = {}) {
  return {
    ...{ name, type: 'merge', supersedeOnPipe: 'old', ...more },
    pipes: [
      { name: 'in', from, group: ['Code'], mandatory: true },
      { name: 'old', from: name, group: ['Code'] },
    ],
    attributes: [
      { ...CODE, expression: '_key[1]' },
      { ...RATE, expression: 'sum(in.Rate) + ifNull(sum(old.Rate), 0)' },
    ],
  };
}
