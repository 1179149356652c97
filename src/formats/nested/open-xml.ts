import { UserError } from '../../platform/user-error.js';
import { MAX_PROBLEMS } from '../limits.js';
import type { ReadRequest } from '../table-reader.js';
import type { Evidence, TableSource } from '../table-source.js';
import type { TextFile } from '../text-file.js';
import { chooseRecordPath, keyedSource, type RecordBuilder, type RecordReader } from './keyed-source.js';
import { streamXml, type XmlListener } from './xml-events.js';
import { likelyRecords, outline } from './xml-outline.js';

/** Opens XML. A record's attributes and inner elements are its columns, named such as `Amt` and `Amt.Ccy`. */
export async function openXml(file: TextFile, request: ReadRequest, evidence: Evidence): Promise<TableSource> {
  const { fileName } = request;
  const kinds = await outline(file, fileName);
  const [root] = kinds;
  if (!root) throw new UserError(`${fileName} holds no records.`);
  const likely = root.hasParts ? likelyRecords(root).map(({ path }) => path) : [];
  const counts = new Map(kinds.map(({ path, count }) => [path, count]));
  const chosen = request.options.recordPath;
  const holder = kinds.find(({ path }) => path === chosen?.slice(0, chosen.lastIndexOf('/')));
  // Where what holds the records has nothing like one, there are none.
  const isEmpty = holder && ![...holder.children.values()].some(({ hasParts, repeats }) => hasParts || repeats);
  if (chosen && isEmpty && !counts.has(chosen)) counts.set(chosen, 0);
  const recordPath = chooseRecordPath(request, counts, likely);
  const read: RecordReader = (builder) => streamXml(file, fileName, recordsAt(recordPath?.split('/') ?? [], builder));
  const offered = kinds.filter(({ hasParts, path }) => hasParts || path === recordPath).map(({ path }) => path);
  return {
    ...(await keyedSource(read, request, evidence)),
    format: 'xml',
    found: { encoding: file.encoding, recordPath },
    offered: { recordPath: offered.slice(0, MAX_PROBLEMS) },
    notes: [`Read as XML in ${file.encoding}${recordPath ? `, with the records at ${recordPath}` : ''}.`],
  };
}

interface OpenElement {
  /** Its column, which for the record itself is its own name. */
  readonly name: string;
  readonly prefix: string;
  text: string;
  hasParts: boolean;
  children?: Map<string, number>;
}

function recordsAt(path: readonly string[], builder: RecordBuilder): XmlListener {
  const outside: string[] = [];
  const inside: OpenElement[] = [];
  return {
    open: (tag, attributes, line): void => {
      const parent = inside.at(-1);
      let name = tag;
      if (parent) {
        const copy = ((parent.children ??= new Map<string, number>()).get(tag) ?? 0) + 1;
        parent.children.set(tag, copy);
        parent.hasParts = true;
        name = parent.prefix + (copy > 1 ? `${tag} ${copy}` : tag);
      } else if (outside.length + 1 === path.length && [...outside, tag].every((each, at) => each === path[at])) {
        builder.start(line);
      } else return void outside.push(tag);
      const prefix = parent ? `${name}.` : '';
      inside.push({ name, prefix, text: '', hasParts: attributes.length > 0 });
      for (const [key, value] of attributes) builder.set(prefix + key, value.trim());
    },
    text: (text): void => {
      const element = inside.at(-1);
      if (element) builder.requireRoom((element.text += text).length);
    },
    close: (): void => {
      const element = inside.pop();
      if (!element) return void outside.pop();
      const text = element.text.trim();
      if (text || (!element.hasParts && inside.length > 0)) builder.set(element.name, text);
      if (inside.length === 0) builder.end();
    },
  };
}
