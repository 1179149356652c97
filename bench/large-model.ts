import { attributes, type Computed } from './data.js';
import type { Harness } from './harness.js';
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
  });
}
