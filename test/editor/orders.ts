import { testEngine } from '../support/engine.js';
import { testPortal } from '../support/portal.js';

/** A portal whose table Priced reads Orders, and looks up Rates. */
export async function testOrders() {
  const portal = await testPortal();
  const engine = await testEngine(portal);
  await engine.load('Orders', 'Ref,Qty,Unit Price,Currency\n<b>A</b>,2,1.50,GBP\nB,0,4.25,EUR\nC,3,,GBP\n');
  await engine.load('Rates', 'Code,Rate\nGBP,1.0\nEUR,0.85\n');
  await engine.apply({
    name: 'Priced',
    pipes: [
      { name: 'in', from: 'Orders', filter: { all: [{ attribute: 'Qty', is: 'lessThan', expression: '100' }] } },
      { name: 'rate', from: 'Rates', type: 'lookup', index: { Code: 'in.Currency' } },
    ],
    attributes: [
      { name: 'Net', type: 'decimal', expression: 'do($units = in.Qty, $units * in."Unit Price")' },
      { name: 'Total', type: 'decimal', expression: '_out.Net * rate.Rate' },
      { name: 'Last', type: 'integer', expression: '1' },
    ],
  });
  const designer = await portal.signIn('Designer');
  await designer.post('/tabs/sequence/new', { _opened: '{}', name: 'Order numbers' });
  const table = await engine.table('Priced');
  const idOf = (name: string) => [table, ...table.attributes, ...table.pipes].find((each) => each.name === name)!.id;
  return { portal, engine, designer, idOf };
}
