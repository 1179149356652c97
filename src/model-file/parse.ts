import { isMap, isScalar, isSeq, LineCounter, parseDocument, visit, type Node } from 'yaml';
import { UserError } from '../platform/user-error.js';

export type Path = readonly (string | number)[];

export interface ParsedFile {
  readonly content: unknown;
  /** Where the path leads, or as near as the file goes, such as `model.yaml, line 12`. */
  placeOf(path: Path): string;
  lineOf(path: Path): number;
}

/** A refusal that also says where in the file each of its `details` stands, if it does. */
export class MistakesError extends UserError {
  constructor(
    message: string,
    readonly mistakes: readonly { readonly path?: Path; readonly text: string }[],
  ) {
    super(
      message,
      mistakes.map(({ text }) => text),
    );
  }
}

const SECOND_DOCUMENT = 'A line of --- begins a second document, and a model file has only one.';

export function parseModelFile(text: string, fileName: string): ParsedFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${fileName}, line ${lineCounter.linePos(offset).line}`;
  if (document.errors.length > 0) {
    const details = document.errors
      .slice(0, 10)
      .map(({ pos, code, message }) => `${at(pos[0])}: ${code === 'MULTIPLE_DOCS' ? SECOND_DOCUMENT : message}`);
    throw new UserError(
      `${fileName} is not valid YAML. An expression that holds : # [ or " may need quotes around it.`,
      details,
    );
  }
  visit(document, {
    Pair: (_key, { value }) => (value === null || (isScalar(value) && value.value === null) ? visit.REMOVE : undefined),
    // As a JavaScript number, 0042 would lose its zeros and a long id its last digits.
    Scalar: (_key, scalar) => void (typeof scalar.value === 'number' && (scalar.value = scalar.source)),
  });
  try {
    return {
      content: document.toJS(),
      placeOf: (path) => at(offsetOf(document.contents, path)),
      lineOf: (path) => lineCounter.linePos(offsetOf(document.contents, path)).line,
    };
  } catch (error) {
    // The library's way of refusing an alias that is undefined or expands without bound.
    if (error instanceof ReferenceError) throw new UserError(`${fileName}: ${error.message}`);
    throw error;
  }
}

function offsetOf(root: Node | null, path: Path): number {
  let node: unknown = root;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const marker: unknown = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.key;
    if (!marker) break;
    offset = (marker as Node).range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

export function decodeModelFile(bytes: Uint8Array, fileName: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${fileName} is not UTF-8 text. Save it as UTF-8.`);
  }
}
