import { randomBytes, createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { InboxService } from '../../src/mail/inbox.service.js';
import { MailService, type Mail } from '../../src/mail/mail.service.js';
import { refusal, testEngine } from '../support/engine.js';
import { plansOn } from '../task-plans/support.js';
import { certificate, imapServer, smtpServer } from './servers.js';

const engine = await testEngine();
const { context, services, read, lastActivity, jobs } = engine;
const { account, applyFile, rows, logOf } = plansOn(engine);
const [mail, inbox] = [services.get(MailService), services.get(InboxService)];
const keys = certificate();
const [plain, upgrading, secure, imap] = await Promise.all([
  smtpServer(),
  smtpServer(keys),
  smtpServer({ ...keys, secure: true }),
  imapServer(),
]);

const send = (accountId: number | null, more: Partial<Mail> = {}) =>
  mail.send(context, { accountId, to: ['ann@example.com'], subject: 'Hello', text: 'Text', ...more });
const sha = (content: Buffer | string) => createHash('sha256').update(content).digest('hex');
const csv = (filename: string, content: Buffer | string = 'N\n1\n') => ({ filename, content });
const managed = (tag: string) => rows('select * from millrace.managed_file where tag = $1 order by id', tag);
const names = async (tag: string) => (await managed(tag)).map(({ name }) => name);
const lastLog = async () => logOf((await lastActivity('mail')).id);
const polls = async (title: string) =>
  (await rows('select status from millrace.activity where title = $1', title)).length;

/** As when the account's next poll has come. */
async function poll(id: number) {
  await rows(`update millrace.inbox set polled_at = now() - interval '5 minutes' where id = $1`, id);
  await inbox.pollDue();
}

async function collectNow(id: number) {
  await jobs.activity((await inbox.queue(context, id)).id, new AbortController().signal);
}

test('the only account sends, or else the Default Sender, and a disabled one does not', async () => {
  expect(await refusal(send(null))).toContain('No mail account sends');
  await account({ ...plain.account, fromName: 'Büro' });
  await send(null, { cc: ['bo@example.com'], attachments: [{ name: 'é.csv', content: Readable.from(['a,b']) }] });
  const [first] = plain.received.splice(0);
  expect([first!.from!.value, first!.recipients]).toEqual([
    [{ name: 'Büro', address: 'millrace@example.com' }],
    ['ann@example.com', 'bo@example.com'],
  ]);
  expect(first!.attachments.map(({ filename, content }) => [filename, String(content)])).toEqual([['é.csv', 'a,b']]);

  const second = { ...plain.account, name: 'Second', fromAddress: 'second@example.com' };
  await account(second);
  expect(await refusal(send(null))).toContain('none is the Default Sender');
  await account({ ...second, defaultSender: true });
  await send(null);
  expect(plain.received.pop()!.from!.value[0]!.address).toBe('second@example.com');
  expect(await refusal(account({ ...plain.account, defaultSender: true }))).toContain('Second is the Default Sender');
  expect(await refusal(send(await account({ ...second, enabled: false })))).toContain('disabled');
});

test('values cannot add headers or recipients', async () => {
  const injected = 'x\r\nBcc: spy@example.com';
  await send(null, { subject: injected, attachments: [{ name: injected, content: Readable.from(['a']) }] });
  expect(plain.received.pop()).toMatchObject({ recipients: ['ann@example.com'], subject: 'x Bcc: spy@example.com' });
  for (const to of [`ann@example.com\r\nBcc: spy@example.com`, 'ann@example.com> <spy@example.com', 'a b@example.com'])
    expect(await refusal(send(null, { to: [to] }))).toContain('is not an email address');
  expect(await send(null, { to: ['"Lee, Ann" <ann@example.com>; nobody@example.com'] })).toEqual({
    refused: ['nobody@example.com'],
  });
});

test('TLS is required and verified unless the account says otherwise', async () => {
  const trusting = { name: 'Secure', userName: 'me', trustedCertificate: keys.cert };
  const untrusting = { ...trusting, trustedCertificate: undefined };
  const attempt = async (document: typeof untrusting | object, password?: string) =>
    send(await account({ name: 'Secure', ...document }, password));
  expect(await refusal(attempt({ ...plain.account, ...trusting, smtpSecurity: undefined }))).toContain('STARTTLS');
  for (const [server, smtpSecurity] of [
    [upgrading, undefined],
    [secure, 'tls'],
  ] as const) {
    expect(await refusal(attempt({ ...server.account, ...untrusting, smtpSecurity }))).toContain(
      'could not be verified',
    );
    await attempt({ ...server.account, ...trusting, smtpSecurity });
    expect(server.received).toHaveLength(1);
  }
  const wrong = await refusal(attempt({ ...upgrading.account, ...trusting, smtpSecurity: undefined }, 'guess-work'));
  expect([wrong.includes('User Name and Password'), wrong.includes('guess-work')]).toEqual([true, false]);
});

test('Test Connection signs in to both servers, and names what is wrong', async () => {
  const box = imap.mailbox('tested');
  await box.deliver({});
  const tested = async (more: object, password?: string) =>
    mail.testConnection(context, await account({ ...box.account, enabled: false, tag: 't', ...more }, password));
  expect(await tested({ imapSecurity: 'starttls', imapPort: imap.plainPort })).toEqual([
    'INBOX on 127.0.0.1 has 1 unread message.',
  ]);
  expect(await tested({ ...plain.account, name: 'tested' })).toHaveLength(2);
  expect(await refusal(tested({ trustedCertificate: undefined }))).toContain('could not be verified');
  expect(await refusal(tested({ folder: 'Nowhere' }))).toContain('Nowhere');
  expect(await refusal(tested({}, 'guess-work'))).toContain('did not accept the User Name and Password');
});

test('attachments become managed files byte for byte, once, however many workers poll', async () => {
  const box = imap.mailbox('bank');
  const id = await account({ ...box.account, tag: 'bank' });
  const [latin, large] = [Buffer.from('Name\r\nZoë\r\n', 'latin1'), randomBytes(2_500_000)];
  const message = await box.compose({
    subject: 'März',
    date: new Date('2026-03-31T10:00:00Z'),
    html: '<img src="cid:logo">',
    attachments: [
      {
        ...csv('Umsätze.csv', latin),
        contentType: 'text/plain; charset=iso-8859-1',
        contentDisposition: 'inline',
        contentTransferEncoding: 'base64',
      },
      csv('../large.bin', large),
      { filename: 'logo.png', content: 'png', cid: 'logo' },
    ],
  });
  await box.deliver(message);
  await box.deliver({ subject: 'No files' });
  await Promise.all([inbox.pollDue(), inbox.pollDue(), collectNow(id), collectNow(id)]);
  const facts = {
    source: 'email',
    from_address: 'bank@example.com',
    to_address: 'in@example.com',
    subject: 'März',
    sent_at: new Date('2026-03-31T10:00:00Z'),
  };
  expect(await managed('bank')).toMatchObject([
    { name: 'Umsätze.csv', hash: sha(latin), ...facts },
    { name: '.._large.bin', hash: sha(large) },
  ]);
  expect(await box.unread()).toEqual([]);

  // As after a crash between keeping the files and marking the message; and the same message delivered again.
  await box.markAllUnread();
  await box.deliver(message);
  await inbox.pollDue();
  expect(await box.unread()).toHaveLength(3);
  await poll(id);
  expect([(await managed('bank')).length, await box.unread()]).toEqual([2, []]);
  const before = await polls('bank');
  await poll(id);
  expect(await polls('bank')).toBe(before);
});

test('files are found in a bare message and in forwarded ones, and a reused Message-ID loses none', async () => {
  const box = imap.mailbox('shapes');
  const id = await account({ ...box.account, tag: 'shapes' });
  const bare = (name: string, n: number) =>
    `From: a@example.com\r\nMessage-ID: <same@example.com>\r\nContent-Type: text/csv; name="${name}"\r\n\r\nN\r\n${n}\r\n`;
  const forwarding = (content: Buffer | string) => ({
    attachments: [{ contentType: 'message/rfc822', filename: 'fwd.eml', content }],
  });
  await box.deliver(bare('bare.csv', 1));
  await box.deliver(bare('bare.csv', 2));
  await box.deliver(forwarding(await box.compose({ attachments: [csv('inner.csv', 'inner')] })));
  await box.deliver(forwarding(bare('inner-bare.csv', 3)));
  await poll(id);
  expect((await managed('shapes')).map(({ name, hash }) => [name, hash])).toEqual([
    ['bare.csv', sha('N\r\n1\r\n')],
    ['bare.csv', sha('N\r\n2\r\n')],
    ['inner.csv', sha('inner')],
    ['inner-bare.csv', sha('N\r\n3\r\n')],
  ]);
});

test('a message that fails stays unread, is reported once, and does not block the others', async () => {
  const box = imap.mailbox('picky');
  const document = { ...box.account, tag: 'picky', maximumMessageSize: 1, acceptedSenders: ['@Example.com'] };
  const id = await account(document);
  await box.deliver({ subject: 'Large', attachments: [csv('large.csv', randomBytes(1_100_000))] });
  await box.deliver({ subject: 'Stranger', from: 'x@notexample.com', attachments: [csv('stranger.csv')] });
  await box.deliver({ subject: 'Good', attachments: [csv('good.csv')] });
  await poll(id);
  expect(await lastLog()).toMatch(
    /error: .*"Large".*Maximum Message Size is 1 MB.*error: .*"Stranger".*Accepted Senders/s,
  );
  await poll(id);
  expect([await names('picky'), await box.unread(), await polls('picky')]).toEqual([
    ['good.csv'],
    ['Large', 'Stranger'],
    1,
  ]);
  await account({ ...document, maximumMessageSize: 2 });
  await inbox.pollDue();
  expect([await names('picky'), await box.unread()]).toEqual([['good.csv', 'large.csv'], ['Stranger']]);
});

test("attachments become a file table's records, with Content Id, Inline and a Folder Id for each message", async () => {
  const box = imap.mailbox('scans');
  await applyFile({ fileTables: [{ name: 'Scans', enabled: false }] });
  const id = await account({ ...box.account, attachmentsGoTo: 'fileTable', fileTable: 'Scans' });
  const logo = { filename: 'logo.png', content: 'png', cid: 'logo@x' };
  await box.deliver({ subject: 'First', html: '<img src="cid:logo@x">', attachments: [logo, csv('a.csv')] });
  await box.deliver({ subject: 'Second', attachments: [csv('b.csv')] });
  await poll(id);
  expect(await box.unread()).toEqual(['First', 'Second']);
  await applyFile({ fileTables: [{ name: 'Scans' }] });
  await collectNow(id);
  await box.markAllUnread();
  await collectNow(id);
  expect(await read('Scans', ['Name', 'Label', 'Content Id', 'Inline', 'Folder Id'])).toEqual([
    ['logo.png', 'First', 'logo@x', 't', '1'],
    ['a.csv', 'First', null, 'f', '1'],
    ['b.csv', 'Second', null, 'f', '2'],
  ]);
});

test('a mailbox that cannot be opened is reported once, and a disabled account is not polled', async () => {
  const id = await account({ ...imap.mailbox('lost').account, tag: 'lost', folder: 'Nowhere' });
  await poll(id);
  await poll(id);
  expect([await polls('lost'), await polls('tested'), await lastLog()]).toEqual([
    1,
    0,
    expect.stringContaining('Nowhere'),
  ]);
});

test.each([
  [{}, /needs an SMTP Host to send, or an IMAP Host/],
  [{ smtpHost: 'smtp.example.com:25' }, /host name with no port/],
  [{ smtpHost: 'smtp.example.com' }, /From Address is needed/],
  [{ imapHost: 'imap.example.com', userName: 'me' }, /Tag is needed/],
  [{ ...plain.account, name: 'Wrong', password: 'x' }, /never kept in a model file/],
  [{ ...plain.account, name: 'Wrong', trustedCertificate: 'x' }, /must be a certificate/],
])('a model file with a wrong account is refused: %#', async (fields, reason) => {
  expect(await refusal(applyFile({ mailAccounts: [{ name: 'Wrong', ...fields }] }))).toMatch(reason);
});

test('only an administrator changes an account', async () => {
  const designer = { ...context, actor: { id: null, name: 'd', privileges: ['view', 'edit', 'design'] as const } };
  const file = JSON.stringify({ millrace: 1, mailAccounts: [{ ...plain.account, name: 'Theirs' }] });
  expect(await refusal(engine.modelFiles.apply(designer, file, 'model.json'))).toContain('Your role');
});
