// The limits of docs/operations.md whose refusals the tests of their own areas do not hold.
import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { Throttle } from '../../src/access/throttle.js';
import { TokensService } from '../../src/access/tokens.service.js';
import { passwordFindings } from '../../src/access/user-fields.js';
import { ActionsService } from '../../src/action/actions.service.js';
import { ChangesService } from '../../src/changes/changes.service.js';
import { download } from '../../src/collector/http/download.js';
import { expand } from '../../src/datasource/database/parameters.js';
import { requireUnpackable } from '../../src/formats/archives/refusals.js';
import { fixedParts, SHEET_PART } from '../../src/formats/export/workbook-parts.js';
import { readAddresses } from '../../src/mail/addresses.js';
import { receive } from '../../src/mail/receive.js';
import { checkedSecret } from '../../src/property-tab/kinds/secret.js';
import { readGridState } from '../../src/records/grid-state.js';
import { httpServer } from '../datasource/servers.js';
import { tar, zip } from '../formats/files.js';
import { declared, refusal as fileRefusal, requestFor } from '../formats/read.js';
import { refusal, testEngine } from '../support/engine.js';
import { testPortal } from '../support/portal.js';

const portal = await testPortal();
const engine = await testEngine(portal);
const { context, services } = engine;
const designer = await portal.signIn('Designer');

const many = <T>(length: number, each: (n: number) => T) => Array.from({ length }, (_, n) => each(n));
const named = (length: number, more: object = {}) => many(length, (n) => ({ name: `n${n}`, ...more }));
const apply = (model: object) => engine.modelFiles.apply(context, JSON.stringify({ millrace: 1, ...model }), 'm.json');

const N = { name: 'N', type: 'integer' };
const SET = { do: 'update', set: { N: '0' } };
const ANY = { all: [{ attribute: 'N', is: 'greaterThan', value: -1 }] };
await engine.apply({
  name: 'Many',
  attributes: [N],
  actions: [
    { name: 'Chosen', actsOn: 'filtered', steps: [SET] },
    { name: 'Changed', actsOn: 'nothing', steps: [{ ...SET, do: 'updateMatching', filter: ANY }] },
    { name: 'Deleted', actsOn: 'nothing', steps: [{ do: 'deleteMatching', filter: ANY }] },
  ],
});
await engine.load('Many', `N\n${many(200_001, String).join('\n')}`);
const MANY = await engine.table('Many');

describe('in the model', () => {
  const table = (more: object) => ({ tables: [{ name: 'T', attributes: [N], ...more }] });
  const computing = (expression: string) =>
    table({ pipes: [{ name: 'in', from: 'Many' }], attributes: [{ ...N, expression }] });
  const plan = (more: object) => ({ taskPlans: [{ name: 'P', tasks: [{ type: 'system' }], ...more }] });
  const action = (more: object) => table({ actions: [{ name: 'A', steps: [SET], ...more }] });

  test.each([
    ['a name', table({ name: 'n'.repeat(129) }), 'longer than 128 characters'],
    ['a text', table({ description: 'x'.repeat(100_001) }), 'longer than 100,000 characters'],
    ['attributes', table({ attributes: named(1001) }), /1,000 attributes/i],
    ['pipes', table({ pipes: named(101, { from: 'Many' }) }), /100 pipes/i],
    [
      'relationships',
      table({ relationships: named(101, { foreignKey: 'N', refersTo: 'Many' }) }),
      /100 relationships/i,
    ],
    ['actions', table({ actions: named(101, { steps: [SET] }) }), /100 actions/i],
    ['steps', action({ steps: many(21, () => SET) }), /steps.* 20\b/i],
    ['inputs', action({ inputForm: named(101) }), /input form.* 100\b/i],
    ['parameters', action({ contextParameters: named(101, { expression: '1' }) }), /parameters.* 100\b/i],
    ['cases', computing(`switch(${many(251, (n) => `[in.N == ${n}, 1]`).join()}, 0)`), 'up to 250 cases'],
    ['tasks', plan({ tasks: many(201, () => ({ type: 'system' })) }), 'at most 200'],
    ['notifications', plan({ notifications: many(51, () => ({ recipients: 'a@example.com' })) }), 'at most 50'],
    ['a schedule', plan({ schedule: `${'1,'.repeat(250)}1 * * * *` }), 'longer than 500 characters'],
    ['a File Location', { fileTables: [{ name: 'F', fileLocation: 'é'.repeat(128) }] }, 'longer than 255 bytes'],
    ['a tag', { fileCollectors: [{ name: 'C', sourceType: 'managedFile', tag: 't'.repeat(101) }] }, 'longer than 100'],
    ['Maximum Files', { fileCollectors: [{ name: 'C', maximumFiles: 1_000_001 }] }, /Maximum Files.*1,?000,?000/],
    ['a header', { fileCollectors: [{ name: 'C', headerRow: 100_001 }] }, /header.*100,?000/i],
    ['a footer', { fileCollectors: [{ name: 'C', footerRows: 1001 }] }, /footer.*1,?000/i],
    ['a time-out', { httpCollectors: [{ name: 'C', timeout: 301 }] }, /time.*\b300\b/i],
  ])('%s', async (_, model, message) => {
    expect(await refusal(apply(model))).toMatch(message);
  });
});

describe('in a file', () => {
  const empties = Object.fromEntries(many(10_001, (n) => [`${n}.csv`, '']));

  test('rejected rows', async () => {
    const request = { ...declared({ N: 'integer' }), rejectsBadRows: true };
    expect((await fileRefusal(`N\n1\n${'x\n'.repeat(100_001)}`, request)).text).toContain('100,000');
  });

  test('files in an archive', async () => {
    for (const archive of [await zip(empties, { compress: false }), await tar(empties)])
      expect((await fileRefusal(archive)).text).toContain('more than 10,000 files');
  });

  test('the size that an archive unpacks to', async () => {
    const unpacking = (unpacked: number, packed: number) =>
      refusal(() => requireUnpackable(requestFor(''), unpacked, packed));
    expect(await unpacking(20 * 1024 ** 3 + 1, 1024 ** 3)).toContain('more than 20,480 MB');
    expect(await unpacking(400 * 1024 ** 2 + 1, 2 * 1024 ** 2)).toContain('more than 400 MB');
  });

  test("a workbook's texts and styles", async () => {
    const parts = fixedParts('S');
    const links = 'xl/_rels/workbook.xml.rels';
    const link = '<Relationship Id="t" Type="a/sharedStrings" Target="texts.xml"/></Relationships>';
    const book = await zip(
      {
        ...parts,
        [links]: parts[links].replace('</Relationships>', link),
        [SHEET_PART]: '<worksheet><sheetData/></worksheet>',
        'xl/texts.xml': `<sst>${`<si><t>${'x'.repeat(999_000)}</t></si>`.repeat(105)}</sst>`,
      },
      { compress: false },
    );
    expect((await fileRefusal(book)).text).toContain('100 MB of different texts');
    const styles = `<styleSheet><cellXfs>${'<xf/>'.repeat(65_492)}</cellXfs></styleSheet>`;
    const styled = await zip({ ...parts, [SHEET_PART]: '<worksheet/>', 'xl/styles.xml': styles });
    expect((await fileRefusal(styled)).text).toContain('more cell formats');
  });
});

describe('in a request', () => {
  test("a form's fields, a save's size and a grid's order", async () => {
    const fields = many(10_001, (n): [string, string] => [`f${n}`, '']);
    expect((await designer.post('/sign-out', fields)).status).toBe(413);
    const headers = { 'Content-Type': 'application/json', 'X-CSRF-Token': designer.csrfToken };
    const save = await designer.send(`/tables/${MANY.id}/changes`, {
      method: 'POST',
      headers,
      body: ' '.repeat(2 ** 25 + 1),
    });
    expect(save.text).toContain('up to 32 MB');
    expect(await refusal(() => readGridState({ sort: many(17, (n) => n + 1).join() }))).toContain('up to 16 columns');
  });

  test('the time that an upload may take', () => {
    expect(portal.app.getHttpServer().requestTimeout).toBe(2 * 3_600_000);
  });

  test('a saved password', async () => {
    expect(await refusal(() => checkedSecret('Password', 'x'.repeat(10_001)))).toContain('longer than 10,000');
  });

  test('a note', async () => {
    const saving = services.get(ChangesService).saveTable(context, { tableId: MANY.id, changes: [] }, 'x'.repeat(2001));
    expect(await refusal(saving)).toContain('up to 2,000 characters');
  });

  test("an action's records and files", async () => {
    const actions = services.get(ActionsService);
    const asking = async (name: string, table = 'Many') => ({
      actionId: (await engine.table(table)).actions.find((each) => each.name === name)!.id,
    });
    expect(await refusal(actions.run(context, await asking('Chosen')))).toContain('takes up to 200,000 records');
    expect(await refusal(actions.run(context, await asking('Changed')))).toContain('change more than 200,000');
    expect(await refusal(actions.form(context, await asking('Deleted')))).toContain('delete more than 200,000');
    const attach = { name: 'Attach', fileTable: 'Scans', steps: [SET] };
    await apply({ fileTables: [{ name: 'Scans' }], tables: [{ name: 'Few', attributes: [N], actions: [attach] }] });
    const files = many(101, () => () => expect.unreachable());
    expect(await refusal(actions.run(context, { ...(await asking('Attach', 'Few')), files }))).toContain(
      'up to 100 files',
    );
  });

  test("a pivot's figures and a Line's points", async () => {
    const sum = { attribute: 'N', aggregate: 'sum' };
    const views = [
      { name: 'Pivot', displayType: 'pivot', attributes: ['Down', 'Across', sum] },
      { name: 'Line', displayType: 'line', attributes: ['Ref', sum] },
    ];
    await engine.apply({
      name: 'Figures',
      attributes: [N, ...['Ref', 'Down', 'Across'].map((name) => ({ ...N, name }))],
      views,
    });
    await engine.load(
      'Figures',
      `N,Ref,Down,Across\n${many(20_001, (n) => `1,${n},${Math.floor(n / 50)},${n % 50}`).join('\n')}`,
    );
    const [pivot, line] = (await engine.table('Figures')).views;
    expect((await designer.get(`/views/${pivot.id}`)).text).toContain('more than 20,000 figures');
    expect((await designer.get(`/views/${line.id}`)).text).toContain('more than 2,000 values of Ref');
  });
});

describe('for an account', () => {
  test('tokens and passwords', async () => {
    const [{ id }] = (await portal.pool.query('select id from millrace.user_account')).rows;
    const create = (name: string, days: number | null = null) =>
      services.get(TokensService).create(context, id, name, days);
    expect(await refusal(create('Long', 3651))).toContain('1 to 3,650 days');
    for (const { name } of named(100)) await create(name);
    expect(await refusal(create('Another'))).toContain('at most 100 tokens');
    expect(passwordFindings({ password: 'x'.repeat(1025) }).password).toContain('at most 1024 characters');
  });

  test.each([
    ['from one address', (n: number) => new Throttle(engine.db, `${n}@example.com`, 'here')],
    ['for one account', (n: number) => new Throttle(engine.db, 'one@example.com', `place ${n}`)],
  ])('failed sign-ins %s', async (_, attempt) => {
    await Promise.all(many(100, (n) => attempt(n).admit()));
    expect(await refusal(attempt(100).admit())).toContain('Too many attempts');
  });
});

describe('in a run', () => {
  test("a collector's requests, of which none is made", async () => {
    const server = await httpServer();
    const lookUp = { name: 'found', from: 'Asked', type: 'lookup' };
    await apply({
      datasources: [{ name: 'Web', type: 'http', baseUrl: server.url }],
      httpCollectors: [{ name: 'Asked', datasource: 'Web', url: '${_out.N}', attributes: [N] }],
      tables: [
        {
          name: 'Asking',
          pipes: [{ name: 'in', from: 'Many' }, lookUp],
          attributes: [
            { ...N, expression: 'in.N' },
            { ...N, name: 'M', expression: 'found.N' },
          ],
        },
      ],
    });
    expect([await refusal(engine.run('Asking')), server.received]).toEqual([
      expect.stringContaining('more than 100,000 requests'),
      [],
    ]);
  });

  test("a collector's reply", async () => {
    // Memory that is never written costs nothing.
    const reply = { ok: true, body: Readable.from([Buffer.allocUnsafeSlow(2 * 1024 ** 3 + 1)]) };
    const client = { send: () => Promise.resolve(reply), shownUrl: () => 'there' };
    expect(
      await refusal(download(client as never, {} as never, { retries: 0 } as never, requestFor('').path)),
    ).toContain('limit of 2 GB');
  });

  test("a statement's values", async () => {
    const statement = { text: ['in (', ')'], parameters: [{ type: 'integer' as const, value: many(65_536, String) }] };
    expect(await refusal(() => expand(statement, ''))).toContain('at most 65,535');
  });

  test("an export's files", async () => {
    await apply({ fileExporters: [{ name: 'Each', pipes: [{ name: 'in', from: 'Many' }], fileName: '${in.N}' }] });
    expect(await refusal(engine.run('Each'))).toContain('up to 10,000 files');
  });

  test("a mail's recipients and attachments", async () => {
    expect(await refusal(() => readAddresses(many(501, (n) => `${n}@example.com`)))).toContain(
      'at most 500 recipients',
    );
    const account = { acceptedSenders: [], maxMessageMegabytes: 1 };
    const message = { from: [], size: 1, attachments: named(1001) };
    expect(await refusal(receive({ account } as never, message as never))).toContain('more than 1,000 attachments');
  });
});
