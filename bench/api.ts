import { SALES_TYPES } from './data.js';
import type { Harness } from './harness.js';
import { ACCOUNT } from './installation.js';
import { report, typical } from './timing.js';

const TABLE = 'Scripted sales';
/** A prime, so that its multiples reach every record once. */
const STRIDE = 104_729;

type Work = () => Promise<unknown>;

/** Pages and edits of a large audited table, through the API and, for each, through the portal. */
export async function api(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const attributes = Object.entries(SALES_TYPES).map(([name, type]) => ({
    name,
    type,
    primaryKey: name === 'Invoice',
  }));
  await millrace.apply([{ name: TABLE, attributes }]);
  await millrace.command('import', 'Sales.csv', '--table', TABLE);
  const tableId = await millrace.tableId(TABLE);
  const noteId = await millrace.value(
    `select id from millrace.attribute where table_id = ${tableId} and name = 'Note'`,
  );
  let taken = 0;
  // An import numbers its records' versions from 1.
  const untouched = (): string => String(((++taken * STRIDE) % rows) + 1);

  await millrace.withPortal(async (portal) => {
    const token = (await millrace.command('user', 'token', ACCOUNT.email, '--name', 'Bench')).trim();
    const call = async (path: string, body?: object, headers: object = {}): Promise<string> => {
      const response = await fetch(`${portal.sessionCookie.url}/api/tables/${TABLE}${path}`, {
        ...(body && { method: 'POST', body: JSON.stringify(body) }),
        headers: { Authorization: `Bearer ${token}`, ...headers },
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${path} gave ${response.status}: ${text}`);
      return text;
    };
    const edit = (headers?: object): Promise<string> =>
      call(
        '/changes',
        { changes: [{ action: 'update', version: untouched(), values: { Note: 'corrected' } }] },
        headers,
      );
    const editInPortal: Work = () =>
      portal.postJson(`/tables/${tableId}/changes`, {
        changes: [{ action: 'update', seen: untouched(), values: { [noteId]: 'corrected' } }],
      });
    const screen =
      (rest: string): Work =>
      () =>
        portal.fragment(`/tables/${tableId}${rest}`);
    const path =
      (rest: string): Work =>
      () =>
        call(rest);

    await harness.settle();
    const { total } = JSON.parse(await call('/records?page=last')) as { total: number };
    if (total !== rows) throw new Error(`The API counts ${total} records of ${rows}`);
    await compare('The first page, with its total', 15, path('/records'), screen(''));
    await compare('The last page', 15, path('/records?page=last'), screen('?page=last'));
    await compare('An audited edit', 6, () => edit(), editInPortal);
    await compare('An audited edit with an Idempotency-Key', 6, () => edit({ 'Idempotency-Key': `edit-${taken}` }));
    await compare("A record's history", 15, path('/records/1/history'), screen('/records/1'));
  });
}

async function compare(work: string, milliseconds: number, throughApi: Work, throughPortal?: Work): Promise<void> {
  const target = { milliseconds };
  report({ work, through: 'API', milliseconds: await typical(throughApi), target });
  if (throughPortal) report({ work, through: 'portal', milliseconds: await typical(throughPortal), target });
}
