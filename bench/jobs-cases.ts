import { attributes, day, invoice, sale, spread, STANDARD_FILES, type InputFile } from './data.js';

/** A whole piece of work, from files to one figure. */
export interface Job {
  readonly name: string;
  readonly files: readonly InputFile[];
  /** The last is run, and gives one record with a Result. */
  readonly tables: readonly ({ name: string } & Record<string, unknown>)[];
  /** The same by hand, once the files are in tables of their names. It leaves the figure in `outcome`. */
  readonly sql: readonly string[];
}

const [SALES, RECEIPTS, PRODUCTS] = STANDARD_FILES;

const total = (result: string, ...sources: string[]): Job['tables'][number] => ({
  name: 'Outcome',
  type: 'merge',
  pipes: sources.map((from) => ({ name: from.toLowerCase(), from })),
  attributes: attributes(['Result', 'decimal', result]),
});

const balances = (from: string, amount: string): Job['tables'][number] => ({
  name: 'Balances',
  type: 'calculateBySet',
  pipes: [{ from, group: ['Account'], sort: ['Day', 'Invoice'] }],
  attributes: [
    ...attributes(
      ['Invoice', 'string', '_current.Invoice'],
      ['Account', 'string', '_key[1]'],
      ['Day', 'date', '_current.Day'],
    ),
    { name: 'Balance', type: 'decimal', expression: `_cache.Balance + _current.${amount}`, cached: true },
  ],
});

const balancesSql = (from: string, amount: string): string => `create table balances as select invoice, account, day,
  sum(${amount}) over (partition by account order by day, invoice rows unbounded preceding) as balance from ${from}`;

const RECONCILE: Job = {
  name: 'Price, reconcile and total',
  files: STANDARD_FILES,
  tables: [
    {
      name: 'Priced',
      pipes: [{ from: 'Sales' }, { name: 'product', from: 'Products', type: 'lookup', index: { Code: 'in.Code' } }],
      attributes: attributes(
        ['Invoice', 'string', 'in.Invoice'],
        ['Account', 'string', 'in.Account'],
        ['Day', 'date', 'in.Day'],
        ['Label', 'string', 'product.Label'],
        ['Net', 'decimal', 'in.Qty * in.Price'],
        ['Taxed', 'decimal', '_out.Net * (1 + product.Tax)', 2],
      ),
    },
    {
      name: 'Matched',
      type: 'merge',
      pipes: [
        { name: 'sale', from: 'Priced', group: ['Invoice'] },
        { name: 'receipt', from: 'Receipts', group: ['Invoice'] },
      ],
      attributes: attributes(
        ['Invoice', 'string', '_key[1]'],
        ['Account', 'string', 'min(sale.Account)'],
        ['Due', 'decimal', 'sum(sale.Net)'],
        ['Paid', 'decimal', 'sum(receipt.Paid)'],
        ['Open', 'decimal', '_out.Due - _out.Paid'],
      ),
    },
    balances('Priced', 'Taxed'),
    {
      name: 'Debtors',
      type: 'aggregate',
      pipes: [{ from: 'Matched', group: ['Account'] }],
      attributes: attributes(
        ['Account', 'string', '_key[1]'],
        ['Items', 'integer', '_count'],
        ['Open', 'decimal', 'sum(in.Open)'],
      ),
    },
    total('sum(debtors.Open) + sum(balances.Balance)', 'Debtors', 'Balances'),
  ],
  sql: [
    `create table priced as select invoice, account, day, label, qty * price as net, round(qty * price * (1 + tax), 2) as taxed
      from sales left join products using (code)`,
    'analyze priced',
    `create table matched as select invoice, account, due, paid, coalesce(due, 0) - coalesce(paid, 0) as open
      from (select invoice, min(account) as account, sum(net) as due from priced group by invoice) s
      full join (select invoice, sum(paid) as paid from receipts group by invoice) r using (invoice)`,
    balancesSql('priced', 'taxed'),
    'create table debtors as select account, count(*) as items, sum(open) as open from matched group by account',
    'create table outcome as select (select sum(open) from debtors) + (select sum(balance) from balances) as result',
  ],
};

const WORDS = 'parcel late refund invoice broken thanks address call again order missing driver please urgent'.split(
  ' ',
);
const words = (row: number, salt: number, count: number): string =>
  Array.from({ length: count }, (_, at) => WORDS[spread(row, salt + at, WORDS.length)]).join(' ');

const TICKETS: InputFile = {
  name: 'Tickets',
  share: 0.4,
  columns: {
    Ticket: 'string',
    Email: 'string',
    Opened: 'date',
    Subject: 'string',
    Body: 'string',
    Reply: 'string',
    Address: 'string',
  },
  line: (row) =>
    `${invoice(row)},Buyer${spread(row, 1, 60_000)}@Example.com,${day(row, 2)},${words(row, 10, 6)},` +
    `"${words(row, 20, 30)}, ${words(row, 50, 20)}",${words(row, 80, 25)},"${spread(row, 3, 900)} Mill Lane, Town ${spread(row, 4, 500)}"`,
};

const WIDE: Job = {
  name: 'Wide text',
  files: [TICKETS],
  tables: [
    {
      name: 'Cleaned',
      pipes: [{ from: 'Tickets' }],
      attributes: attributes(
        ['Ticket', 'string', 'in.Ticket'],
        ['Email', 'string', 'toLower(in.Email)'],
        ['Opened', 'date', 'in.Opened'],
        ['Subject', 'string', 'toUpper(in.Subject)'],
        ['Text', 'string', 'in.Body + " / " + in.Reply'],
        ['Address', 'string', 'in.Address'],
        ['Size', 'integer', 'stringLength(in.Body)'],
      ),
    },
    {
      name: 'Newest',
      pipes: [{ from: 'Cleaned', group: ['Email'], sort: ['Opened desc', 'Ticket'], maxPerGroup: 1 }],
      attributes: attributes(
        ['Email', 'string', 'in.Email'],
        ['Text', 'string', 'in.Text'],
        ['Size', 'integer', 'in.Size'],
      ),
    },
    {
      name: 'Places',
      type: 'aggregate',
      pipes: [{ from: 'Cleaned', group: ['Address'] }],
      attributes: attributes(
        ['Address', 'string', '_key[1]'],
        ['Subject', 'string', 'max(in.Subject)'],
        ['Size', 'integer', 'max(in.Size)'],
      ),
    },
    total('sum(newest.Size) + sum(places.Size)', 'Newest', 'Places'),
  ],
  sql: [
    `create table cleaned as select ticket, lower(email) as email, opened, upper(subject) as subject,
      body || ' / ' || reply as text, address, length(body) as size from tickets`,
    'analyze cleaned',
    'create table newest as select distinct on (email) email, text, size from cleaned order by email, opened desc, ticket',
    'create table places as select address, max(subject) as subject, max(size) as size from cleaned group by address',
    'create table outcome as select (select sum(size) from newest) + (select sum(size) from places) as result',
  ],
};

const DOMINANT: Job = {
  name: 'Half in one key',
  files: [{ ...SALES, line: (row) => sale(row, row % 2 === 0 ? 'K3' : undefined) }],
  tables: [
    balances('Sales', 'Price'),
    {
      name: 'Daily',
      type: 'aggregate',
      pipes: [{ from: 'Sales', group: ['Account', 'Day'] }],
      attributes: attributes(
        ['Account', 'string', '_key[1]'],
        ['Day', 'date', '_key[2]'],
        ['Sold', 'decimal', 'sum(in.Price)'],
      ),
    },
    {
      name: 'Peaks',
      type: 'merge',
      pipes: [
        { name: 'balance', from: 'Balances', group: ['Account'] },
        { name: 'daily', from: 'Daily', group: ['Account'] },
      ],
      attributes: attributes(
        ['Account', 'string', '_key[1]'],
        ['Gap', 'decimal', 'max(balance.Balance) - max(daily.Sold)'],
      ),
    },
    total('sum(peaks.Gap)', 'Peaks'),
  ],
  sql: [
    balancesSql('sales', 'price'),
    'create table daily as select account, day, sum(price) as sold from sales group by account, day',
    'analyze balances, daily',
    `create table peaks as select account, balance - sold as gap
      from (select account, max(balance) as balance from balances group by account) b
      full join (select account, max(sold) as sold from daily group by account) d using (account)`,
    'create table outcome as select sum(gap) as result from peaks',
  ],
};

const LOOK_UPS: Job = {
  name: 'A large look-up, and the top three',
  files: [SALES, RECEIPTS, PRODUCTS],
  tables: [
    {
      name: 'Settled',
      pipes: [
        { from: 'Sales' },
        { name: 'receipt', from: 'Receipts', type: 'lookup', index: { Invoice: 'in.Invoice' }, onNoMatch: 'allow' },
        { name: 'product', from: 'Products', type: 'lookup', index: { Code: 'in.Code' } },
      ],
      attributes: attributes(
        ['Invoice', 'string', 'in.Invoice'],
        ['Account', 'string', 'in.Account'],
        ['Label', 'string', 'product.Label'],
        ['PaidOn', 'date', 'receipt.Day'],
        ['Open', 'decimal', 'in.Qty * in.Price - receipt.Paid'],
      ),
    },
    {
      name: 'Largest',
      pipes: [{ from: 'Settled', group: ['Account'], sort: ['Open desc', 'Invoice'], maxPerGroup: 3 }],
      attributes: attributes(
        ['Account', 'string', 'in.Account'],
        ['Invoice', 'string', 'in.Invoice'],
        ['Open', 'decimal', 'in.Open'],
      ),
    },
    total('sum(largest.Open)', 'Largest'),
  ],
  sql: [
    `create table settled as select invoice, account, label, r.day as paid_on, qty * price - coalesce(paid, 0) as open
      from sales left join receipts r using (invoice) left join products using (code)`,
    'analyze settled',
    `create table largest as select account, invoice, open from (
      select *, row_number() over (partition by account order by open desc, invoice) as place from settled) ranked where place <= 3`,
    'create table outcome as select sum(open) as result from largest',
  ],
};

export const JOBS = [RECONCILE, WIDE, DOMINANT, LOOK_UPS] as const;
