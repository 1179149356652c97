import { SaxesParser } from 'saxes';
import { UserError } from '../../platform/user-error.js';
import { formatCount } from '../../platform/wording.js';
import { place } from '../file-problems.js';
import { MAX_NESTING, MAX_ROW_LENGTH } from '../limits.js';
import type { TextFile } from '../text-file.js';

/** Declarations and schema hints, such as `xsi:nil`, which are not data. */
const MARKUP_ATTRIBUTE = /^(?:xmlns$|xmlns:|xsi:|xml:space$)/;

/** Names come without their namespace's prefix. */
export interface XmlListener {
  open(name: string, attributes: readonly (readonly [string, string])[], line: number): void;
  text?(text: string): void;
  close(): void;
}

/** Feeds XML to a listener, and yields the fraction read. saxes fetches nothing, and expands no entity of a file's own. */
export async function* streamXml(file: TextFile, fileName: string, listener: XmlListener): AsyncIterable<number> {
  const parser = new SaxesParser();
  let depth = 0;
  let sinceTag = 0;
  const refuse = (reason: string): never => {
    throw new UserError(`${place(fileName, parser.line)}: ${reason}.`);
  };
  parser.on('error', ({ message }) => refuse(`this is not valid XML (${message.replace(/^[\d:]+ |\.$/g, '')})`));
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_NESTING) refuse(`elements are nested deeper than the limit of ${MAX_NESTING}`);
    sinceTag = 0;
    const data: [string, string][] = [];
    for (const key in attributes) if (!MARKUP_ATTRIBUTE.test(key)) data.push([localName(key), attributes[key] ?? '']);
    listener.open(localName(name), data, parser.line);
  });
  parser.on('closetag', () => {
    depth--;
    listener.close();
  });
  parser.on('text', (text) => listener.text?.(text));
  parser.on('cdata', (text) => listener.text?.(text));
  let hasStarted = false;
  for await (const { text, isLast, fractionRead } of file.chunks()) {
    sinceTag += text.length;
    parser.write(hasStarted ? text : text.replace(/^\s+(?=<\?xml)/, ''));
    hasStarted = true;
    if (isLast) parser.close();
    if (sinceTag > MAX_ROW_LENGTH)
      refuse(`a value is longer than the limit of ${formatCount(MAX_ROW_LENGTH)} characters`);
    yield fractionRead;
  }
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
