import { isShown, keyOf, type Declaration, type Document, type Field, type References } from './declaration.js';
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
  const locks = implications.filter((implication) => implication.because && implication.when(content.document));
  return sections.flatMap(({ fields, ...section }) => {
    const shown = (fields ?? []).filter((field) => isShown(field, content.document, content.parent));
    if (fields && shown.length === 0) return [];
    const repeatsTitle = shown.length === 1 && section.title.includes(shown[0]?.label ?? '');
    const keys = shown.map(keyOf);
    const inUse = keys.some((key) => key in content.document) || content.problems.some(({ key }) => keys.includes(key));
    const views = shown.map((field, position) => ({
      ...fieldView(field, content),
      repeatsTitle,
      heading: field.heading !== shown[position - 1]?.heading && field.heading,
      locked: locks.find(({ key }) => key === keyOf(field)),
    }));
    return [{ ...section, folded: section.folded && !inUse, fields: views }];
  });
}

function fieldView(field: Field, { domId, document, references, problems }: TabContent): object {
  const key = keyOf(field);
  const { label, help, property, redraws, kind } = field;
  const written = writtenOrDefault(field, document);
  return {
    ...kind.view(written, references, key),
    key,
    label,
    help,
    property,
    redraws,
    domId: `${domId}-${key}`,
    widget: `property-tab/widgets/${kind.widget}`,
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
