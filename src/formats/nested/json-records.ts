import type { JsonListener, JsonScalar } from './json-events.js';
import type { RecordBuilder } from './keyed-source.js';

/** Where the records are: the top values themselves, the items of the top list, or those of a list under these keys. */
export type JsonLayout = 'values' | { readonly listAt: string };

/** Turns JSON's records into rows. An object inside one gives columns such as `address.city`, and a list stays JSON. */
export class JsonRecords implements JsonListener {
  /** The keys that lead to the present value, until a record starts. */
  private readonly path: string[] = [];
  /** The depth of the records, while inside their list. */
  private recordDepth: number;
  /** For each object that is open in the record, what its keys start with. */
  private readonly prefixes: string[] = [];
  private place = 0;
  private list: { name: string; depth: number; text: string; isFirst: boolean } | undefined;

  constructor(
    private readonly layout: JsonLayout,
    private readonly builder: RecordBuilder,
  ) {
    this.recordDepth = layout === 'values' ? 0 : Infinity;
  }

  open(isList: boolean, key: string | undefined, depth: number, line: number): void {
    if (this.list) {
      this.addToList(key, isList ? '[' : '{');
      this.list.isFirst = true;
    } else if (depth === this.recordDepth) {
      this.builder.start(line);
      this.prefixes.push('');
      this.place = 0;
    } else if (depth < this.recordDepth) {
      this.path.push(key ?? '');
      if (isList && this.layout !== 'values' && pathText(this.path) === this.layout.listAt)
        this.recordDepth = depth + 1;
    } else if (isList) this.list = { name: this.nameOf(key), depth, text: '[', isFirst: true };
    else this.prefixes.push(`${this.nameOf(key)}.`);
  }

  close(isList: boolean, depth: number): void {
    const { list } = this;
    if (list) {
      list.text += isList ? ']' : '}';
      list.isFirst = false;
      if (depth > list.depth) return;
      this.builder.set(list.name, list.text);
      this.list = undefined;
    } else if (depth < this.recordDepth) {
      this.path.pop();
      this.recordDepth = Infinity;
    } else {
      this.prefixes.pop();
      if (depth === this.recordDepth) this.builder.end();
    }
  }

  scalar(kind: JsonScalar, text: string, key: string | undefined, depth: number, line: number): void {
    if (this.list) this.addToList(key, kind === 'string' ? JSON.stringify(text) : text || 'null');
    else if (depth > this.recordDepth) this.builder.set(this.nameOf(key), numberOrText(kind, text), kind === 'number');
    else if (depth === this.recordDepth && kind !== 'null') {
      this.builder.start(line);
      this.builder.set('Value', numberOrText(kind, text), kind === 'number');
      this.builder.end();
    }
  }

  /** The values of a record that is itself a list are named by their places. */
  private nameOf(key: string | undefined): string {
    if (key === undefined) return `Column ${++this.place}`;
    return this.prefixes.length > 1 ? `${this.prefixes.at(-1)}${key}` : key;
  }

  private addToList(key: string | undefined, text: string): void {
    const { list } = this;
    if (!list) return;
    list.text += `${list.isFirst ? '' : ','}${key === undefined ? '' : `${JSON.stringify(key)}:`}${text}`;
    list.isFirst = false;
    this.builder.requireRoom(list.text.length);
  }
}

/** The top value has no key, and so no part in the path. */
export function pathText(keys: readonly string[]): string {
  return keys.slice(1).join('.');
}

/** `1e5` would pass for a part number, and `1e+5` does not. */
function numberOrText(kind: JsonScalar, text: string): string {
  return kind === 'number' ? text.replace(/[eE](?=\d)/, 'e+') : text;
}
