import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { copyFile, open, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { formatCount } from '../src/platform/wording.js';
import type { Harness } from './harness.js';
import type { Portal } from './portal.js';
import { report, timed, typical } from './timing.js';

const BLOCK_BYTES = 1_000_000;

/** An upload and a download of `rows` kB, each beside a plain copy of the file. */
export async function fileTables(harness: Harness): Promise<void> {
  const { millrace, rows } = harness;
  const [source, copy] = [join(millrace.folder, 'large.bin'), join(millrace.folder, 'copy.bin')];
  const size = `${formatCount(rows / 1000)} MB`;
  await writeFile(source, blocks(rows * 1000));
  await writeFile(
    join(millrace.folder, 'files.json'),
    JSON.stringify({ millrace: 1, fileTables: [{ name: 'Large' }] }),
  );
  await millrace.command('apply', 'files.json');
  const id = await millrace.tableId('Large');
  const requireWhole = async (): Promise<void> => {
    if ((await stat(copy)).size !== rows * 1000) throw new Error('The download is not whole');
  };
  const peak = async (): Promise<string> => `Node at most ${(await millrace.peakMegabytes()).toFixed(0)} MB`;
  const [durable, plain] = [
    await harness.measure(() => durableCopy(source, copy)),
    await harness.measure(() => copyFile(source, copy)),
  ];
  const upload = { work: `Upload ${size}, beside a synced copy`, baseline: durable };
  const download = { work: `Download ${size}, beside a copy`, baseline: plain };

  const uploading = await harness.command(() => ['upload', source, '--table', 'Large']);
  report({ ...upload, through: 'command line', milliseconds: uploading, note: await peak() });
  const downloading = await harness.command(() => ['download', 'Large', '1', '--output', copy]);
  await requireWhole();
  report({ ...download, through: 'command line', milliseconds: downloading, note: await peak() });

  let [sent, fetched, idle, busy] = [0, 0, 0, 0];
  await millrace.withPortal(async (portal) => {
    const send = (): Promise<string> => portal.upload(`/tables/${id}/files`, source);
    const fetchIt = (): Promise<void> => save(portal, `/files/${id}/1/large.bin`, copy);
    const page = (): Promise<string> => portal.fragment(`/tables/${id}`);
    [sent, fetched] = [await harness.measure(send), await harness.measure(fetchIt)];
    await requireWhole();
    idle = await typical(page, 30);
    busy = await medianDuring(send().then(fetchIt), page);
  });
  const note = await peak();
  report({ ...upload, through: 'portal', milliseconds: sent, note });
  report({ ...download, through: 'portal', milliseconds: fetched, note });
  report({
    work: 'A grid page meanwhile, beside idle',
    through: 'portal',
    milliseconds: busy,
    baseline: idle,
    target: { ratio: 3 },
  });
  await Promise.all([source, copy].map((path) => rm(path)));
}

function* blocks(bytes: number): Iterable<Buffer> {
  const block = randomBytes(BLOCK_BYTES);
  for (let left = bytes; left > 0; left -= BLOCK_BYTES) yield block.subarray(0, Math.min(left, BLOCK_BYTES));
}

async function durableCopy(from: string, to: string): Promise<void> {
  await copyFile(from, to);
  const file = await open(to, 'r+');
  await file.sync().finally(() => file.close());
}

async function save(portal: Portal, address: string, path: string): Promise<void> {
  const { status, body } = await portal.stream(address);
  if (status !== 200 || !body) throw new Error(`${address} gave ${status}`);
  await pipeline(body, createWriteStream(path));
}

async function medianDuring(long: Promise<unknown>, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  const ended = new AbortController();
  const asking = async (): Promise<void> => {
    do times.push(await timed(work));
    while (!ended.signal.aborted);
  };
  await Promise.all([long.finally(() => ended.abort()), asking()]);
  return times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? NaN;
}
