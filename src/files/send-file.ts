import { pipeline } from 'node:stream/promises';
import type { Request, Response } from 'express';
import type { ByteRange } from '../platform/files/file-store.js';
import { sendDownload } from '../records/send-download.js';
import type { OpenFile } from './files.service.js';
import { BYTES, PDF, PICTURES } from './media-type.js';

/** Whatever a browser took the bytes for, they would have no script and no origin. */
const SANDBOXED = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; frame-ancestors 'none'";

/** A browser's PDF viewer will not start in a sandbox. It has an origin of its own, and File Display frames it. */
const FRAMED = { 'Content-Security-Policy': "frame-ancestors 'self'", 'X-Frame-Options': 'SAMEORIGIN' };

/** Only pictures and PDFs are shown in the browser. The rest go as bytes of no type, so that none can run in the portal. */
export async function sendFile(request: Request, response: Response, file: OpenFile, save: boolean): Promise<void> {
  const range = rangeOf(request, file);
  if (range === 'outside') return void response.status(416).set('Content-Range', `bytes */${file.size}`).end();
  const content = await file.store.get(file.key, range);
  const isShowable = file.mediaType === PDF || PICTURES.includes(file.mediaType);
  response.set(file.mediaType === PDF ? FRAMED : { 'Content-Security-Policy': SANDBOXED }).set({
    'Accept-Ranges': 'bytes',
    'Content-Length': String(range ? range.end - range.start + 1 : file.size),
    ETag: tagOf(file),
  });
  if (range) response.status(206).set('Content-Range', `bytes ${range.start}-${range.end}/${file.size}`);
  await sendDownload(response, file.originalName, isShowable ? file.mediaType : BYTES, async () => {
    const disposition = String(response.get('Content-Disposition'));
    if (isShowable && !save) response.set('Content-Disposition', disposition.replace('attachment', 'inline'));
    if (request.method === 'HEAD') response.end();
    else await pipeline(content, response);
  }).finally(() => content.destroy());
}

function tagOf({ hash }: OpenFile): string {
  return `"${hash}"`;
}

/** HTTP lets a server answer with the whole file, which is done for several ranges and for a header that is malformed. */
function rangeOf(request: Request, file: OpenFile): ByteRange | 'outside' | undefined {
  const isSameFile = (request.get('If-Range') ?? tagOf(file)) === tagOf(file);
  if (!isSameFile || !request.get('Range')?.startsWith('bytes=')) return undefined;
  const ranges = request.range(file.size, { combine: true });
  if (ranges === -1) return 'outside';
  return Array.isArray(ranges) && ranges.length === 1 ? ranges[0] : undefined;
}
