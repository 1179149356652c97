import {
  isShown,
  keyOf,
  referencesFor,
  type Declaration,
  type Document,
  type Field,
  type Implication,
  type References,
} from './declaration.js';
import { writtenOrDefault } from './document.js';

export interface FieldProblem {
  /** The field's key. */
  readonly key: string;
  readonly message: string;
  /** The expression at fault, and the part of it. */
  readonly excerpt?: { readonly text: string; readonly from: number; readonly to: number };
}

export interface TabContent {
  /** Unique on the page, since several tabs are open at once. */
  readonly domId: string;
  readonly document: Document;
  readonly parent: Document;
  readonly references: References;
  readonly problems: readonly FieldProblem[];
}

const EXCERPT_MARGIN = 30;

/** The declaration's sections as the templates draw them, without those whose fields are all hidden. */
export function sectionViews({ sections, implications = [] }: Declaration, content: TabContent): object[] {
  const { document, parent, problems } = content;
  const lockOf = (field: Field): Implication | undefined =>
    implications.find((each) => each.key === keyOf(field) && each.because && each.when(document));
  const isInUse = (field: Field): boolean =>
    problems.some(({ key }) => key === keyOf(field)) || ((document[keyOf(field)] ?? false) !== false && !lockOf(field));
  return sections.flatMap(({ fields, ...section }) => {
    const shown = (fields ?? []).filter((field) => isShown(field, document, parent));
    if (fields && shown.length === 0) return [];
    const repeatsTitle = shown.length === 1 && section.title.includes(shown[0]?.label ?? '');
    const parts = bySubsection(shown).map((part) => ({
      ...part[0]?.subsection,
      folded: part[0]?.subsection?.folded && !part.some(isInUse),
      fields: part.map((field) => ({ ...fieldView(field, content), repeatsTitle, locked: lockOf(field) })),
    }));
    return [{ ...section, folded: section.folded && !shown.some(isInUse), parts }];
  });
}

function bySubsection(fields: readonly Field[]): Field[][] {
  const parts: Field[][] = [];
  for (const field of fields) {
    const last = parts.at(-1);
    if (last && last[0]?.subsection === field.subsection) last.push(field);
    else parts.push([field]);
  }
  return parts;
}

function fieldView(field: Field, { domId, document, references, problems }: TabContent): object {
  const key = keyOf(field);
  const { label, help, property, redraws, kind } = field;
  const written = writtenOrDefault(field, document);
  return {
    ...kind.view(written, referencesFor(field, references), key),
    key,
    label,
    help,
    property,
    redraws,
    domId: `${domId}-${key}`,
    widget: kind.widget.includes('/') ? kind.widget : `property-tab/widgets/${kind.widget}`,
    problems: problems.filter((problem) => problem.key === key).map(problemView),
  };
}

function problemView({ message, excerpt }: FieldProblem): object {
  if (!excerpt) return { message };
  const { text, from, to } = excerpt;
  const [start, end] = [Math.max(0, from - EXCERPT_MARGIN), to + EXCERPT_MARGIN];
  const before = `${start > 0 ? '…' : ''}${text.slice(start, from)}`;
  const after = `${text.slice(to, end)}${end < text.length ? '…' : ''}`;
  return { message, excerpt: { before, marked: text.slice(from, to) || ' ', after } };
}
