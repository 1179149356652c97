import { StringDecoder } from 'node:string_decoder';
import { decodeXML } from 'entities/decode';
import { type Attributes, Parser } from 'saxen';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import type { ZipFile } from '../archives/zip-file.js';
import { drain } from '../drain.js';
import { MAX_NESTING, MAX_ROW_LENGTH } from '../limits.js';

/** Names come without their namespace's prefix. Attributes' values are as written, with any entities. */
export interface PartListener {
  open(name: string, attributes: () => Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

/** One of the XML files inside a workbook. */
export interface Part {
  readonly zip: ZipFile;
  readonly name: string;
  readonly fileName: string;
}

/**
 * Feeds a part to a listener, and yields the fraction read after each chunk. saxen is several times as fast as a
 * conforming parser, and a workbook's own markup needs no more than it understands.
 */
export async function* streamPart({ zip, name, fileName }: Part, listener: PartListener): AsyncIterable<number> {
  let depth = 0;
  let sinceTag = 0;
  const refuse = (): never => {
    throw new UserError(`${fileName} is a damaged Excel workbook. Open it in Excel and save it again.`);
  };
  const parser = new Parser()
    .on('error', refuse)
    .on('openTag', (tag, attributes) => {
      if (++depth > MAX_NESTING) refuse();
      sinceTag = 0;
      listener.open(localName(tag), attributes);
    })
    .on('closeTag', (tag) => {
      depth--;
      listener.close?.(localName(tag));
    })
    .on('text', (text) => listener.text?.(decoded(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text)))
    .on('cdata', (text) => listener.text?.(text));
  const decoder = new StringDecoder('utf8');
  let read = 0;
  for await (const bytes of zip.read(name)) {
    read += bytes.length;
    sinceTag += bytes.length;
    parser.write(decoder.write(bytes));
    if (sinceTag > MAX_ROW_LENGTH)
      throw new UserError(`${fileName} has a cell longer than the limit of ${formatCount(MAX_ROW_LENGTH)} bytes.`);
    yield read / zip.sizeOf(name);
  }
  parser.end();
}

export function readPart(part: Part, listener: PartListener): Promise<void> {
  return drain(streamPart(part, listener));
}

export function decoded(text = ''): string {
  return text.includes('&') ? decodeXML(text) : text;
}

/** A workbook writes the characters that XML cannot hold as `_x000D_`. */
export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

function localName(tag: string): string {
  return tag.length > 2 ? tag.slice(tag.indexOf(':') + 1) : tag;
}
