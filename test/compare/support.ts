import { Writable } from 'node:stream';
import { exportComparison } from '../../src/compare/export-comparison.js';
import { writeMoment } from '../../src/engine/as-of/moment.js';
import { openComparison, type CompareRequest } from '../../src/engine/compare/comparison.js';
import { testHistory } from '../history/support.js';

export async function testComparing() {
  const history = await testHistory();
  const { context, model, table, pool } = history;
  const open = async (name: string, request: CompareRequest = {}) =>
    openComparison(context, await model(), await table(name), request);

  async function written(name: string, request: CompareRequest = {}, format: 'csv' | 'json' = 'json') {
    let text = '';
    const output = new Writable({ write: (chunk, _encoding, done) => ((text += chunk), done()) });
    await (await exportComparison(await open(name, request), format)).writeTo(output);
    return text;
  }

  /** Such as `+d:4 -c:3 b:2>b:9`, with these attributes' values. */
  async function differences(name: string, attributes: string, request: CompareRequest = {}) {
    const { added, removed, changed } = JSON.parse(await written(name, request));
    const line = (record) =>
      attributes
        .split(',')
        .map((each) => record[each] ?? '')
        .join(':');
    return [
      ...added.map((record) => `+${line(record)}`),
      ...removed.map((record) => `-${line(record)}`),
      ...changed.map(({ before, after }) => `${line(before)}>${line(after)}`),
    ].join(' ');
  }

  const now = async () => writeMoment((await pool.query('select clock_timestamp()::text as now')).rows[0].now);
  return { ...history, open, written, differences, now };
}
