import { drain } from '../drain.js';
import type { ReadRequest } from '../table-reader.js';
import { openText } from '../text-file.js';
import { streamJson } from './json-events.js';
import { pathText } from './json-records.js';
import { streamXml } from './xml-events.js';

/**
 * The one value at a path such as `meta.next` in JSON, or `feed/next` or `feed/link/href` in XML. It is empty for a
 * null or false, and undefined where there is no such place.
 */
export async function valueAt(request: ReadRequest, path: string): Promise<string | undefined> {
  const file = await openText(request);
  const open: string[] = [];
  let value: string | undefined;
  if (/^\s*</.test(file.start)) {
    const isAt = (...more: string[]): boolean => [...open, ...more].join('/') === path;
    await drain(
      streamXml(file, request.fileName, {
        open: (name, attributes) => {
          open.push(name);
          value = isAt() ? '' : (attributes.find(([key]) => isAt(key))?.[1] ?? value);
        },
        text: (text) => void (isAt() && (value = `${value}${text}`)),
        close: () => void open.pop(),
      }),
    );
    return value?.trim();
  }
  const depthWanted = path.split('.').length;
  await drain(
    streamJson(file, request.fileName, {
      open: (_isList, key) => void open.push(key ?? ''),
      close: () => void open.pop(),
      scalar: (kind, text, key = '', depth) => {
        if (depth <= depthWanted && pathText([...open, key]) === path)
          value = kind === 'boolean' && text === 'false' ? '' : text;
      },
    }),
  );
  return value;
}
