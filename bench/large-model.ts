import { decodeHTML } from 'entities';
import { attributes, type Computed } from './data.js';
import type { Harness } from './harness.js';
import type { Installation } from './installation.js';
import type { Portal } from './portal.js';
import { report, timed, typical } from './timing.js';

const TABLES = 1000;
const ATTRIBUTES = 10;

/** A chain of 1,000 tables of ten attributes each. */
export async function largeModel({ millrace, startUp }: Harness): Promise<void> {
  const tables = Array.from({ length: TABLES }, (_, position) => ({
    name: `Link ${position}`,
    pipes: [{ from: position % 20 === 0 ? 'Sales' : `Link ${position - 1}` }],
    attributes: attributes(
      ['Qty', 'integer', 'in.Qty'],
      ...Array.from({ length: ATTRIBUTES - 1 }, (_, extra): Computed => [
        `A${extra}`,
        'decimal',
        `_out.Qty * ${extra} + 0.5`,
      ]),
    ),
  }));
  report({
    work: 'Apply a model of 1,000 tables',
    through: 'command line',
    milliseconds: (await timed(() => millrace.apply(tables))) - startUp,
  });
  await millrace.withPortal(async (portal) => {
    const path = `/tabs/table/${await millrace.tableId('Link 999')}`;
    const milliseconds = await typical(() => portal.fragment(path));
    report({ work: 'A table tab in that model', through: 'portal', milliseconds, target: { milliseconds: 30 } });
    report({
      work: 'The repository tree of that model',
      through: 'portal',
      milliseconds: await typical(() => portal.fragment('/repository')),
    });
    const searches = {
      'A search of that repository': '/repository?q=link+9',
      'Ctrl-K in that model, for one table': '/palette?q=link+999',
      'Ctrl-K in that model, for a letter that matches nearly everything': '/palette?q=a',
    };
    for (const [work, address] of Object.entries(searches)) {
      const milliseconds = await typical(() => portal.fragment(address));
      report({ work, through: 'portal', milliseconds, target: { milliseconds: 30 } });
    }
    report({
      work: 'Save an attribute in that model',
      through: 'portal',
      milliseconds: await saveAttribute(millrace, portal),
      target: { milliseconds: 100 },
      note: 'A new expression each time',
    });
  });
}

/** Each save posts the stamp of the tab that the one before drew, as a browser does. Nineteen tables lie downstream. */
async function saveAttribute(millrace: Installation, portal: Portal): Promise<number> {
  const tableId = await millrace.tableId('Link 980');
  const stored = (column: string): Promise<string> =>
    millrace.value(`select ${column} from millrace.attribute where table_id = ${tableId} and name = 'A0'`);
  const path = `/tabs/attribute/${await stored('id')}`;
  let [tab, saves] = [await portal.fragment(path), 0];
  const milliseconds = await typical(async () => {
    const _opened = decodeHTML(/name="_opened" value="(.*?)"/.exec(tab)?.[1] ?? '');
    const fields = { name: 'A0', type: 'decimal', order: '2', expression: `_out.Qty + ${++saves}` };
    tab = await portal.post(path, { _opened, ...fields });
  }, 30);
  if ((await stored('expression')) !== `_out.Qty + ${saves}`) throw new Error('The attribute was not saved');
  return milliseconds;
}
