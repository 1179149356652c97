import type { Given } from '../src/new-table/interview.js';

/** The tables that a case reads: as written, or with one key holding half of the records. */
export interface Inputs {
  readonly sales: string;
  readonly receipts: string;
}

export interface Case {
  readonly scenario: string;
  /** What is chosen in New Table. The rest is as it proposes. */
  answers(inputs: Inputs): Given;
  /** The same attributes, in the same order. */
  sql(inputs: Inputs): string;
}

const SALE = 's.invoice, s.account, s.code, s.day, s.qty, s.price, s.note';

export const CASES: readonly Case[] = [
  {
    scenario: 'summarise',
    answers: ({ sales }) => ({ source: [sales], by: ['Account'], numbers: ['Qty', 'Price'] }),
    sql: ({ sales }) =>
      `select account, count(*), sum(qty)::bigint as qty, sum(price) as price from ${sales} group by 1`,
  },
  {
    scenario: 'stack',
    answers: ({ sales, receipts }) => ({
      first: [sales],
      second: [receipts],
      same: ['Invoice', 'Invoice', 'Day', 'Day', 'Price', 'Paid'],
    }),
    sql: ({ sales, receipts }) => `select ${SALE}, '${sales}' as source from ${sales} s
      union all select invoice, null, null, day, null, paid, null, '${receipts}' from ${receipts}`,
  },
  {
    scenario: 'compare',
    answers: ({ sales, receipts }) => ({
      first: [sales],
      second: [receipts],
      keys: ['Invoice', 'Invoice'],
      amounts: ['Price', 'Paid'],
    }),
    sql: ({ sales, receipts }) => `select invoice, billed, paid, coalesce(billed, 0) - coalesce(paid, 0) as difference,
        case when r.invoice is null then 'Only in ${sales}' when s.invoice is null then 'Only in ${receipts}'
          when billed <> paid then 'Different' else 'Matched' end as status
      from (select invoice, sum(price) as billed from ${sales} group by 1) s
      full join (select invoice, sum(paid) as paid from ${receipts} group by 1) r using (invoice)`,
  },
  {
    scenario: 'describe',
    answers: ({ sales }) => ({ source: [sales], details: ['Products'], keys: ['Code', 'Code'] }),
    sql: ({ sales }) => `select ${SALE}, label, tax from ${sales} s left join products using (code)`,
  },
  {
    scenario: 'check',
    answers: ({ sales, receipts }) => ({ source: [sales], list: [receipts], keys: ['Invoice', 'Invoice'] }),
    sql: ({ sales, receipts }) =>
      `select ${SALE} from ${sales} s where not exists (select from ${receipts} r where r.invoice = s.invoice)`,
  },
  {
    scenario: 'price-by-date',
    answers: ({ sales }) => ({ source: [sales], prices: ['Tariffs'], keys: ['Code', 'Code'], quantity: ['Qty'] }),
    sql: ({ sales }) => `select ${SALE}, rate, qty * rate as value from ${sales} s
      left join (select *, lead(since, 1, 'infinity') over (partition by code order by since) as next from tariffs) t
        on t.code = s.code and s.day >= since and s.day < next`,
  },
  {
    scenario: 'running-totals',
    answers: ({ sales }) => ({ source: [sales], by: ['Account'], order: ['Day'], numbers: ['Price'] }),
    sql: ({ sales }) => `select ${SALE},
      sum(price) over (partition by account collate "C" order by day, line rows unbounded preceding) from ${sales} s`,
  },
  {
    scenario: 'fetch',
    answers: ({ sales }) => ({ wanted: ['Wanted'], huge: [sales], keys: ['Invoice', 'Invoice'] }),
    sql: ({ sales }) => `select invoice, account, code, day, qty, price, note, s.invoice is not null as found
      from (select distinct invoice from wanted) w left join ${sales} s using (invoice)`,
  },
];
