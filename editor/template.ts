import { Facet, type EditorState, type Extension } from '@codemirror/state';
import { Decoration, MatchDecorator, placeholder, ViewPlugin, type ViewUpdate } from '@codemirror/view';

/** What opens an expression, in an editor of text that holds some. Unset where the whole is one expression. */
const opening = Facet.define<string, string | undefined>({ combine: ([first]) => first });

export function isTemplate(state: EditorState): boolean {
  return state.facet(opening) !== undefined;
}

export function isInExpression(state: EditorState, position: number): boolean {
  const opens = state.facet(opening);
  if (opens === undefined) return true;
  const before = state.sliceDoc(0, position);
  return before.lastIndexOf(opens) > before.lastIndexOf('}');
}

export function template(kind: string): Extension {
  const isSql = kind === 'sql';
  const marker = new MatchDecorator({
    regexp: isSql ? /\{[^}]*\}/g : /\$\{[^}]*\}/g,
    decoration: Decoration.mark({ class: 'cm-template-value' }),
  });
  const marking = ViewPlugin.define(
    (view) => ({
      marks: marker.createDeco(view),
      update(update: ViewUpdate): void {
        this.marks = marker.updateDeco(update, this.marks);
      },
    }),
    { decorations: ({ marks }) => marks },
  );
  const opens = isSql ? '{' : '${';
  return [opening.of(opens), marking, placeholder(`${isSql ? 'SQL' : 'Text'}, with ${opens}…} for a value`)];
}
