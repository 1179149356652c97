import { PLANS_AND_MAIL } from './every-plan-field.js';

const common = { description: 'A note', application: 'Finance' };
const pipes = [{ name: 'in', from: 'Scratch', type: 'push' }];
const exporter = { ...common, enabled: false, static: true, inputMultiplier: '[1, 2]', pipes };

export const DATASOURCES_AND_EXPORTERS = {
  datasources: [
    {
      name: 'Ledger',
      ...common,
      type: 'mysql',
      host: 'db.example.com',
      port: 3307,
      database: 'books',
      userName: 'millrace',
      timeZone: 'Europe/London',
      trustedCertificate: PLANS_AND_MAIL.mailAccounts[0].trustedCertificate,
      timeout: 60,
    },
    { name: 'Warehouse', host: 'localhost', database: 'stock', userName: 'millrace', tls: 'off' },
    { name: 'Billing', type: 'http', baseUrl: 'https://api.example.com/v2', authentication: 'bearer' },
  ],
  fileExporters: [
    {
      name: 'Mailed File',
      ...exporter,
      format: 'xlsx',
      directory: 'reports/${today()}',
      fileName: '${in.Text}',
      recipients: 'ann@example.com',
      subject: 'For ${in.Text}',
      message: 'Attached.',
      mailAccount: 'Office',
    },
    { name: 'Kept File', pipes, destination: 'fileTable', fileTable: 'Scans' },
  ],
  databaseExporters: [
    { name: 'Postings', ...exporter, datasource: 'Ledger', statement: 'insert into notes (text) values ({in.Text})' },
  ],
  httpExporters: [
    {
      name: 'Notices',
      ...exporter,
      datasource: 'Billing',
      method: 'put',
      url: 'notices/${_inputMultiplier}',
      headers: 'X-Key: %PASSWORD%',
      bodyType: 'xml',
      body: '<notice>${in.Text}</notice>',
      batchSize: 50,
      envelope: '<notices>%RECORDS%</notices>',
      successExpression: '_success',
      onFailure: 'continue',
      timeout: 10,
      retries: 1,
      retention: {
        keepDays: 30,
        keepRecordsets: 5,
        deleteFilter: { all: [{ attribute: '_success', is: 'isNotNull' }] },
      },
    },
  ],
};
