import { looseKey } from '../columns.js';
import { drain } from '../drain.js';
import { MAX_COLUMNS } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import type { Evidence, TableSource } from '../table-source.js';
import type { TextFile } from '../text-file.js';
import { streamJson } from './json-events.js';
import { type JsonLayout, JsonRecords, pathText } from './json-records.js';
import { chooseRecordPath, keyedSource, type RecordReader } from './keyed-source.js';

/** The record path that makes the whole of a file one record, whatever lists it holds. */
const WHOLE = '.';

/** Opens JSON or JSON Lines. */
export async function openJson(file: TextFile, request: ReadRequest, evidence: Evidence): Promise<TableSource> {
  const { layout, paths } = await findLayout(file, request);
  const read: RecordReader = (builder) => streamJson(file, request.fileName, new JsonRecords(layout, builder));
  const recordPath = (layout !== 'values' && layout.listAt) || undefined;
  return {
    ...(await keyedSource(read, request, evidence)),
    format: 'json',
    found: { encoding: file.encoding, recordPath },
    offered: { recordPath: paths },
    notes: [`Read as JSON in ${file.encoding}${recordPath ? `, with the records at ${recordPath}` : ''}.`],
  };
}

/** An object that stands alone is a wrapper around its list of objects, or one record if it has none. */
async function findLayout(file: TextFile, request: ReadRequest): Promise<{ layout: JsonLayout; paths: string[] }> {
  const isLinesOfLists = /^\s*\[[^{\n]*\]\r?\n\[/.test(file.start);
  if (/^\s*\[/.test(file.start)) return { layout: isLinesOfLists ? 'values' : { listAt: '' }, paths: [] };
  if (request.options.recordPath === WHOLE || /\.(?:jsonl|ndjson)$/i.test(request.fileName))
    return { layout: 'values', paths: [] };
  const counts = new Map<string, number>();
  const path: string[] = [];
  let list: { path: string; depth: number } | undefined;
  let values = 0;
  const attributes = new Set(request.attributes?.map(({ name }) => looseKey(name)));
  const top = { isRecord: attributes.size === 0 };
  const chunks = streamJson(file, request.fileName, {
    open: (isList, key, depth) => {
      if (depth === 0) values++;
      if (depth === 1) top.isRecord ||= attributes.has(looseKey(key ?? ''));
      if (list) {
        const count = counts.get(list.path);
        if (count !== undefined && depth === list.depth + 1 && !isList) counts.set(list.path, count + 1);
        return;
      }
      path.push(key ?? '');
      if (isList) list = { path: pathText(path), depth };
      if (list && counts.size < MAX_COLUMNS) counts.set(list.path, 0);
    },
    close: (_, depth) => {
      if (list && depth > list.depth) return;
      list = undefined;
      path.pop();
    },
    scalar: (kind, _text, key = '') => {
      if (list) return;
      const at = pathText([...path, key]);
      top.isRecord ||= attributes.has(looseKey(at));
      if (kind === 'null' && at === request.options.recordPath) counts.set(at, 0);
    },
  });
  await drain(chunks, () => values > 1);
  if (values > 1) return { layout: 'values', paths: [] };
  const paths = [...counts.keys()];
  const filled = paths.filter((each) => counts.get(each));
  // A wrapper whose list is empty is no record.
  const listAt = chooseRecordPath(request, counts, filled.length > 0 || top.isRecord ? filled : paths.slice(0, 1));
  return { layout: listAt === undefined ? 'values' : { listAt }, paths };
}
