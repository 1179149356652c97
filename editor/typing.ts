import { startCompletion } from '@codemirror/autocomplete';
import { syntaxTree } from '@codemirror/language';
import type { Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { isTemplate } from './template.js';

/** In a spreadsheet, = starts a formula. Here it is not needed, so it shows what can be written. */
const leadingEquals = EditorView.inputHandler.of((view, from, to, text) => {
  if (text !== '=' || isTemplate(view.state) || from > 0 || to < view.state.doc.length) return false;
  view.dispatch({ changes: { from, to }, userEvent: 'delete' });
  return startCompletion(view);
});

/** Steps over a ) where none is missing. CodeMirror does so only for its own, and not for those of a completion. */
const closingBracket = EditorView.inputHandler.of((view, from, to, text) => {
  const tree = syntaxTree(view.state);
  if (text !== ')' || from !== to || tree.resolveInner(to, 1).name !== ')') return false;
  let open = 0;
  tree.iterate({ enter: ({ name }) => void (open += Number(name === '(') - Number(name === ')')) });
  if (open <= 0) view.dispatch({ selection: { anchor: to + 1 } });
  return open <= 0;
});

type ChromiumRoot = { getSelection?(): Selection | null };

/** Left to type over coloured text, Chromium copies the colour into a style attribute, which the security policy forbids. */
const overSelection = EditorView.domEventHandlers({
  beforeinput(event, view) {
    // In a shadow root the event has no target ranges, and CodeMirror's selection can lag behind the browser's.
    const selection = (view.root as ChromiumRoot).getSelection?.();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    const { inputType, data: insert } = event;
    if (inputType !== 'insertText' || insert === null || !range || range.collapsed) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    view.dispatch({ selection: { anchor: from, head: to } });
    const typed = (): Transaction =>
      view.state.update(view.state.replaceSelection(insert), { userEvent: 'input.type' });
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handle) => handle(view, from, to, insert, typed))) view.dispatch(typed());
    return true;
  },
});

const SHORT_EDITOR = 200;

/** Scrolls room into view beneath the editor, for the list, the errors and the preview. A tall one follows its cursor. */
const makingRoom = EditorView.updateListener.of(({ view, transactions }) => {
  const typed = transactions.some((each) => each.isUserEvent('input') || each.isUserEvent('delete'));
  if (typed && view.dom.offsetHeight < SHORT_EDITOR) view.dom.scrollIntoView({ block: 'nearest' });
});

export const typing = [leadingEquals, closingBracket, overSelection, makingRoom];
