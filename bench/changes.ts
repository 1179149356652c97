import 'reflect-metadata';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { ChangesService } from '../src/changes/changes.service.js';
import { CoreModule } from '../src/core.module.js';
import { CLI_ACTOR } from '../src/platform/context.js';
import { Database } from '../src/platform/database/database.js';
import { readSettings } from '../src/platform/settings.js';
import { formatCount } from '../src/platform/wording.js';
import { SALES_TYPES } from './data.js';
import type { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { report, typical } from './timing.js';

const TABLE = 'Edited sales';
const PASTED = 5000;
const ROWS_PER_EDIT = 10;
/** The record whose History is read has this many manual changes. */
const VERSIONS = 10;
/** A prime, so that its multiples reach every record once. */
const STRIDE = 104_729;

interface Edited {
  readonly tableId: number;
  /** The ids of the attributes in `SALES_TYPES`. */
  readonly ids: readonly number[];
  /** The version of a record that has not been edited yet. An import numbers its records from 1. */
  untouched(): number;
}

/** Manual changes to a large audited table with a primary key: when it is fresh, and after one edit for every ten records. */
export async function changes(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const attributes = Object.entries(SALES_TYPES).map(([name, type]) => ({
    name,
    type,
    primaryKey: name === 'Invoice',
  }));
  await millrace.apply([{ name: TABLE, attributes }]);
  await millrace.command('import', 'Sales.csv', '--table', TABLE);
  for (let done = 0; done < VERSIONS; done++)
    await millrace.command('update', TABLE, '--where', 'UID=1', '--set', `Qty=${100 + done}`);
  const tableId = await millrace.tableId(TABLE);
  const ids = await millrace.value(
    `select array_agg(id order by "order") from millrace.attribute where table_id = ${tableId}`,
  );
  let taken = 0;
  const edited = { tableId, ids: ids.split(',').map(Number), untouched: (): number => ((++taken * STRIDE) % rows) + 1 };
  await millrace.withPortal(async (portal) => {
    await harness.settle();
    await reportEdits(portal, edited, '');
    const edits = Math.floor(rows / ROWS_PER_EDIT);
    await editThroughEngine(harness, edited, edits);
    await reportEdits(portal, edited, `, after ${formatCount(edits)} edits`);
    await reportPastes(harness, portal, edited);
  });
}

async function reportEdits(portal: Portal, edited: Edited, when: string): Promise<void> {
  const path = `/tables/${edited.tableId}`;
  const edit = (): Promise<string> => portal.postJson(`${path}/changes`, { changes: [correction(edited)] });
  const add = (): Promise<string> => portal.postJson(`${path}/changes`, { changes: [newSale(edited)] });
  const works: [string, () => Promise<string>, number][] = [
    ['An audited edit', edit, 6],
    ['An audited insert, with its key check', add, 6],
    ["A record's form and History", (): Promise<string> => portal.fragment(`${path}/records/1`), 15],
    ['The first page of an edited table', (): Promise<string> => portal.fragment(path), 15],
    ['Its last page', (): Promise<string> => portal.fragment(`${path}?page=last`), 15],
  ];
  for (const [name, work, milliseconds] of works)
    report({ work: name + when, through: 'portal', milliseconds: await typical(work), target: { milliseconds } });
}

async function reportPastes(harness: Harness, portal: Portal, edited: Edited): Promise<void> {
  for (const [name, change] of [
    ['new', newSale],
    ['changed', correction],
  ] as const) {
    const paste = (): Promise<string> =>
      portal.postJson(`/tables/${edited.tableId}/changes`, {
        changes: Array.from({ length: PASTED }, () => change(edited)),
      });
    report({
      work: `A pasted save of ${formatCount(PASTED)} ${name} records`,
      through: 'portal',
      milliseconds: await harness.measure(paste),
      target: { milliseconds: 1000 },
    });
  }
}

function correction(edited: Edited): object {
  return { action: 'update', seen: String(edited.untouched()), values: { [noteId(edited)]: 'corrected' } };
}

let invoices = 0;

function newSale({ ids }: Edited): object {
  const texts = [`M${++invoices}`, `K${invoices % 977}`, 'P7', '2026-03-31', '3', '19.90', `typed order ${invoices}`];
  return { action: 'insert', values: Object.fromEntries(texts.map((text, at) => [String(ids[at]), text])) };
}

function noteId({ ids }: Edited): number {
  return ids[Object.keys(SALES_TYPES).indexOf('Note')] ?? 0;
}

/** Each is a save, and so a recordset, of its own. */
async function editThroughEngine({ millrace }: Harness, edited: Edited, count: number): Promise<void> {
  const url = millrace.pool.options.connectionString ?? '';
  const settings = readSettings({ DATABASE_URL: url, MILLRACE_DATA_DIR: join(millrace.folder, 'data') });
  const services = await NestFactory.createApplicationContext(CoreModule.forRoot(settings, url), { logger: false });
  try {
    const [service, context] = [services.get(ChangesService), { actor: CLI_ACTOR, db: services.get(Database) }];
    const values = new Map([[noteId(edited), 'corrected']]);
    for (let done = 0; done < count; done++) {
      const change = { action: 'update', version: edited.untouched(), values } as const;
      await service.saveTable(context, { tableId: edited.tableId, changes: [change] });
    }
  } finally {
    await services.close();
  }
}
