const KEY = { name: 'Key', primaryKey: true };
/** So that a run of 20,000 records is written from several connections, as one of 80,000 is in any case. */
const IN_PARTS = { advancedProperties: 'partRecords=10000\nparallelWorkers=1' };
const AMOUNT = { name: 'Amount', type: 'decimal' };

/** Each revision changes the type of `Line`, so publishing it copies every segment. */
export function paymentsTable(revision: number): object {
  return {
    name: 'Payments',
    description: `Revision ${revision}`,
    defaultDataRange: 'all',
    attributes: [KEY, { name: 'Batch' }, { name: 'Line', type: revision % 2 ? 'decimal' : 'integer' }, AMOUNT],
  };
}

/** Each revision adds an attribute, or deletes it again. */
export function ledgerTable(revision: number): object {
  return {
    name: 'Ledger',
    description: `Revision ${revision}`,
    defaultDataRange: 'all',
    auditManualChanges: true,
    attributes: [KEY, { name: 'Entry' }, AMOUNT, ...(revision % 2 ? [{ name: `Spare${revision}` }] : [])],
  };
}

function byBatch(name: string, from: string, defaultDataRange: string): object {
  return {
    ...{ name, type: 'merge', defaultDataRange, ...IN_PARTS },
    pipes: [{ name: 'in', from, group: ['Batch'] }],
    attributes: [
      { name: 'Batch', expression: '_key[1]' },
      { ...AMOUNT, expression: 'sum(in.Amount)' },
    ],
  };
}

/** The amounts of every file and every change add up to nothing, and those of a part of one do not. */
export const BALANCED_TABLES = ['Ledger', 'Payments', 'Statement', 'Priced', 'Balances', 'Delivered'];

export const [MINUTELY, HURRIED, CLEAN_UP] = ['Minutely', 'Hurried', 'CleanUp'];

export const MODEL = {
  millrace: 1,
  tables: [
    ledgerTable(0),
    paymentsTable(0),
    { name: 'Statement', attributes: [KEY, { name: 'Batch' }, { name: 'Line', type: 'integer' }, AMOUNT] },
    {
      name: 'Priced',
      ...IN_PARTS,
      pipes: [{ name: 'in', from: 'Statement' }],
      attributes: [
        { name: 'Key', expression: 'in.Key' },
        { ...AMOUNT, expression: 'in.Amount * 1.2' },
      ],
    },
    byBatch('Balances', 'Payments', 'latest'),
    // It reads Unread, and has no primary key that would hide a second delivery behind a failure.
    byBatch('Delivered', 'Statement', 'all'),
  ],
  taskPlans: [
    { name: MINUTELY, schedule: '* * * * *', tasks: [{ type: 'analysis', tables: ['Delivered', 'Priced'] }] },
    // The soak makes its time come, far more often than a schedule could.
    { name: HURRIED, schedule: '0 0 29 2 *', tasks: [{ type: 'analysis', tables: ['Balances'] }, { type: 'system' }] },
    { name: CLEAN_UP, tasks: [{ type: 'system' }] },
  ].map((plan) => ({ ...plan, suspendOnFailure: false })),
};
