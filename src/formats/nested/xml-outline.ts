import { drain } from '../drain.js';
import type { TextFile } from '../text-file.js';
import { streamXml } from './xml-events.js';

const MAX_KINDS = 10_000;

/** All the elements that have one path. */
export interface ElementKind {
  readonly path: string;
  readonly children: Map<string, ElementKind>;
  count: number;
  /** Two of them have had the same parent. */
  repeats: boolean;
  /** One of them has had an attribute or a child. */
  hasParts: boolean;
  /** The count of its parent's kind when it was last seen. */
  seenUnder: number;
}

/** The kinds of element in a file, the root's first. */
export async function outline(file: TextFile, fileName: string): Promise<ElementKind[]> {
  const kinds: ElementKind[] = [];
  const open = [newKind('')];
  await drain(
    streamXml(file, fileName, {
      open: (name, attributes) => {
        const parent = open.at(-1) as ElementKind;
        let kind = parent.children.get(name);
        if (!kind) {
          kind = newKind(parent.path ? `${parent.path}/${name}` : name);
          if (kinds.length < MAX_KINDS) kinds.push(parent.children.set(name, kind).get(name) as ElementKind);
        }
        kind.count++;
        kind.repeats ||= kind.seenUnder === parent.count;
        kind.seenUnder = parent.count;
        kind.hasParts ||= attributes.length > 0;
        parent.hasParts = true;
        open.push(kind);
      },
      close: () => void open.pop(),
    }),
  );
  return kinds;
}

function newKind(path: string): ElementKind {
  return { path, children: new Map(), count: 0, repeats: false, hasParts: false, seenUnder: -1 };
}

/** The outermost elements that repeat. Where none does, the file has one record, inside any wrappers. */
export function likelyRecords(root: ElementKind): ElementKind[] {
  const outermost = (kind: ElementKind): ElementKind[] =>
    kind.repeats ? [kind] : [...kind.children.values()].flatMap(outermost);
  const repeating = outermost(root);
  const withParts = repeating.filter(({ hasParts }) => hasParts);
  if (withParts.length > 0) return withParts;
  const [only, other] = root.children.values();
  if (!only || other) return [root];
  return only.repeats ? [only] : only.hasParts ? likelyRecords(only) : [root];
}
