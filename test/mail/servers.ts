import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { ImapFlow } from 'imapflow';
import { simpleParser, type ParsedMail } from 'mailparser';
import type { SendMailOptions } from 'nodemailer';
import MailComposer from 'nodemailer/lib/mail-composer';
import { SMTPServer } from 'smtp-server';
import { vi } from 'vitest';
import { findServer } from '../../scripts/servers.js';
import { afterFile } from '../support/clean-up.js';

export const MAIL_PASSWORD = 'pillar box red';
const HOST = '127.0.0.1';

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-mail-'));
  afterFile(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A self-signed certificate for the loopback address. */
export function certificate(folder = scratchFolder(), name = 'localhost') {
  const [keyFile, certFile] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=IP:${HOST}`;
  execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', certFile], { stdio: 'ignore' });
  return { key: readFileSync(keyFile, 'utf8'), cert: readFileSync(certFile, 'utf8') };
}

/** An SMTP server on loopback. It refuses recipients called nobody, and everything while `state.away` is set. */
export async function smtpServer(options: ConstructorParameters<typeof SMTPServer>[0] = {}) {
  const received: (ParsedMail & { recipients: string[] })[] = [];
  const state = { away: false };
  const refusal = (responseCode: number, message: string) => Object.assign(new Error(message), { responseCode });
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: options.key ? [] : ['STARTTLS'],
    closeTimeout: 100,
    onConnect: (_session, done) => done(state.away ? refusal(421, 'Down for maintenance') : undefined),
    onAuth: ({ username, password }, _session, done) =>
      password === MAIL_PASSWORD ? done(null, { user: username }) : done(new Error(`${password} is wrong`)),
    onRcptTo: ({ address }, _session, done) =>
      done(address.startsWith('nobody@') ? refusal(550, 'No such user') : undefined),
    onData: (stream, { envelope }, done) =>
      void simpleParser(stream).then((mail) => {
        received.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) });
        done();
      }, done),
    ...options,
  });
  // A client that does not trust the certificate hangs up.
  server.on('error', () => undefined);
  await new Promise<void>((resolve) => server.listen(0, HOST, resolve));
  afterFile(() => new Promise<void>((resolve) => server.close(resolve)));
  const smtpPort = (server.server.address() as AddressInfo).port;
  const account = { name: 'Mail', fromAddress: 'millrace@example.com', smtpHost: HOST, smtpPort, smtpSecurity: 'none' };
  return { account, received, state };
}

async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Dovecot refuses to keep mail as root, so root runs it as nobody. */
function dovecotAccount() {
  const user = process.getuid!() === 0 ? 'nobody' : userInfo().username;
  const id = (flag: string) => execFileSync('id', [flag, user], { encoding: 'utf8' }).trim();
  return { user, group: id('-gn'), uid: Number(id('-u')), gid: Number(id('-g')) };
}

/** Dovecot on loopback. Any user name has a mailbox of its own, with `MAIL_PASSWORD`. */
export async function imapServer() {
  const program = findServer('dovecot');
  if (!program) throw new Error('Dovecot was not found. "npm test" installs it.');
  const folder = scratchFolder();
  const { user, group, uid, gid } = dovecotAccount();
  const { cert } = certificate(folder);
  const [plainPort, tlsPort] = [await freePort(), await freePort()];
  const version = execFileSync(program, ['--version'], { encoding: 'utf8' }).split(/[ -]/)[0]!.trim();
  const ofVersion = version.startsWith('2.3')
    ? `ssl_cert = <${folder}/cert.pem
      ssl_key = <${folder}/key.pem
      mail_location = maildir:${folder}/mail/%u
      passdb {\n driver = static\n args = password=${Buffer.from(MAIL_PASSWORD).toString('base64').replace(/^/, '{PLAIN.base64}')}\n}`
    : `ssl_server_cert_file = ${folder}/cert.pem
      ssl_server_key_file = ${folder}/key.pem
      mail_driver = maildir
      mail_path = ${folder}/mail/%{user}
      passdb static {\n password = ${MAIL_PASSWORD}\n}`;
  const heading = version.startsWith('2.3')
    ? ''
    : `dovecot_config_version = ${version}\ndovecot_storage_version = ${version}`;
  writeFileSync(
    join(folder, 'dovecot.conf'),
    `${heading}
    ${ofVersion}
    base_dir = ${folder}/run
    state_dir = ${folder}/state
    log_path = ${folder}/log
    protocols = imap
    listen = ${HOST}
    default_login_user = ${user}
    default_internal_user = ${user}
    default_internal_group = ${group}
    mail_uid = ${uid}
    mail_gid = ${gid}
    first_valid_uid = 1
    mail_fsync = never
    auth_failure_delay = 0
    service anvil {\n chroot =\n unix_listener anvil-auth-penalty {\n mode = 0\n}\n}
    service imap-login {
      chroot =
      inet_listener imap {\n port = ${plainPort}\n}
      inet_listener imaps {\n port = ${tlsPort}\n}
    }\n`,
  );
  mkdirSync(join(folder, 'mail'));
  for (const path of ['', 'mail', 'key.pem']) chownSync(join(folder, path), uid, gid);
  chmodSync(folder, 0o755);
  const child = spawn(program, ['-F', '-c', join(folder, 'dovecot.conf')], { uid, gid, stdio: ['ignore', 2, 2] });
  const ended = once(child, 'exit');
  // A file that fails while it loads runs no clean-up.
  process.once('exit', () => child.kill());
  afterFile(async () => void (child.kill() && (await ended)));
  const isListening = () =>
    new Promise((resolve) => {
      const socket = connect(plainPort, HOST, () => resolve(Boolean(socket.destroy())));
      socket.on('error', () => resolve(false));
    });
  await vi.waitUntil(isListening, { timeout: 30_000, interval: 25 });

  /** A mailbox, with the fields of a mail account that reads it. */
  function mailbox(userName: string) {
    async function withClient<T>(work: (client: ImapFlow) => Promise<T>) {
      const auth = { user: userName, pass: MAIL_PASSWORD };
      const client = new ImapFlow({
        host: HOST,
        port: plainPort,
        secure: false,
        doSTARTTLS: false,
        auth,
        logger: false,
      });
      await client.connect();
      await client.mailboxOpen('INBOX');
      return work(client).finally(() => client.logout());
    }
    const compose = (mail: SendMailOptions) =>
      new MailComposer({ from: 'bank@example.com', to: 'in@example.com', text: 'Attached.', ...mail })
        .compile()
        .build();
    return {
      account: { name: userName, userName, imapHost: HOST, imapPort: tlsPort, trustedCertificate: cert },
      compose,
      deliver: (mail: SendMailOptions | Buffer | string) =>
        withClient(async (client) =>
          client.append('INBOX', typeof mail === 'string' || Buffer.isBuffer(mail) ? mail : await compose(mail)),
        ),
      /** The subjects of the unread messages. */
      unread: () =>
        withClient(async (client) =>
          (await client.fetchAll({ seen: false }, { envelope: true })).map(({ envelope }) => envelope!.subject),
        ),
      markAllUnread: () => withClient((client) => client.messageFlagsRemove('1:*', ['\\Seen'])),
    };
  }

  return { mailbox, plainPort };
}
