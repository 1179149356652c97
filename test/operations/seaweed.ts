import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { vi } from 'vitest';
import { findServer } from '../../scripts/servers.js';
import { afterFile } from '../support/clean-up.js';

/** The input also ends if this process is killed, so no server is left running. */
const UNTIL_INPUT_ENDS = `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -9 $server) & wait $server; rm -rf "$0"`;

const PORTS = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);

const [accessKeyId, secretAccessKey] = ['made-up-id', 'made-up-Marker-7Qz'];

/** A SeaweedFS on loopback with one bucket, `files`, until the end of the test file. */
export async function startSeaweed() {
  const folder = mkdtempSync(join(tmpdir(), 'millrace-seaweed-'));
  const credentials = [{ accessKey: accessKeyId, secretKey: secretAccessKey }];
  const identities = [{ name: 'millrace', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = await freePorts();
  const options = Object.entries({
    ...ports,
    ...{ dir: folder, ip: '127.0.0.1', 'ip.bind': '127.0.0.1', s3: true, 's3.config': 's3.json', 's3.port.iceberg': 0 },
    ...{ 'filer.localSocket': 'filer.sock', 's3.localSocket': 's3.sock', 'volume.minFreeSpace': '10MiB' },
    ...{ 'master.peers': 'none', 'master.telemetry': false, 'master.volumeSizeLimitMB': 64, 'volume.max': 50 },
  }).map(([name, value]) => `-${name}=${value}`);
  const server = spawn('sh', ['-c', UNTIL_INPUT_ENDS, folder, findServer('weed') ?? 'weed', 'server', ...options], {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder },
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  const exited = once(server, 'exit');
  afterFile(() => (server.stdin.end(), exited));
  let log = '';
  server.stderr.on('data', (chunk) => (log += chunk));

  const endpoint = `http://127.0.0.1:${ports['s3.port']}`;
  vi.stubEnv('AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED', 'true');
  const client = new S3Client({
    ...{ endpoint, region: 'us-east-1', forcePathStyle: true, defaultsMode: 'standard', maxAttempts: 1 },
    credentials: { accessKeyId, secretAccessKey },
  });
  vi.unstubAllEnvs();
  const write = async () => {
    await client.send(new CreateBucketCommand({ Bucket: 'files' })).catch(() => undefined);
    await client.send(new PutObjectCommand({ Bucket: 'files', Key: 'ready', Body: 'yes' }));
  };
  await Promise.race([
    vi.waitFor(write, { timeout: 90_000, interval: 200 }),
    exited.then(() => Promise.reject(new Error(`SeaweedFS did not start:\n${log}`))),
  ]);

  /** The settings of an installation that keeps its files under a prefix. */
  const envFor = (prefix: string) => ({
    MILLRACE_S3_ENDPOINT: endpoint,
    MILLRACE_S3_BUCKET: `files/${prefix}`,
    MILLRACE_S3_ACCESS_KEY_ID: accessKeyId,
    MILLRACE_S3_SECRET_ACCESS_KEY: secretAccessKey,
    MILLRACE_SECRET_KEY: 'a made-up key that is long enough to do',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined,
  });
  return { client, envFor };
}

/** All are held until the last is found, so no two are the same. */
async function freePorts() {
  const probes = PORTS.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const ports = PORTS.map((name, at) => [name, (probes[at].address() as AddressInfo).port] as const);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return Object.fromEntries(ports);
}
