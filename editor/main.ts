import { historyField } from '@codemirror/commands';
import { linter } from '@codemirror/lint';
import { EditorState, Transaction, type Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { element } from './dom.js';
import { editing } from './editing.js';
import { Feedback } from './feedback.js';

const KEPT = { history: historyField };

/** By tab and editor: the cursor and undo history, for the editor that takes its place when the tab is replaced. */
const leftBehind = new WeakMap<Element, Map<string, EditorState>>();

/**
 * Edits the text area before it, which stays the form's control. CodeMirror lives in a shadow root, where it adopts its
 * style sheets; in the document it would add a `style` element, which the content security policy forbids.
 */
class ExpressionEditor extends HTMLElement {
  private readonly root = this.attachShadow({ mode: 'open' });
  private mounted?: { view: EditorView; feedback: Feedback; panel: Element; listening: AbortController };

  private get textarea(): HTMLTextAreaElement {
    return this.previousElementSibling as HTMLTextAreaElement;
  }

  connectedCallback(): void {
    const panel = this.closest('.tab-panel');
    if (this.mounted || !panel) return;
    const { textarea } = this;
    const hadFocus = document.activeElement === textarea;
    const view = new EditorView({ state: this.startingState(panel), root: this.root });
    const feedback = new Feedback(view, () => this.textarea);
    const listening = new AbortController();
    this.mounted = { view, feedback, panel, listening };
    this.root.replaceChildren(view.dom, element('slot', ''));
    this.replaceChildren(feedback.errors, feedback.preview);
    const help = this.closest('.field')?.querySelector('[id$="-notes"]');
    view.contentDOM.ariaDescribedByElements = help ? [feedback.errors, help] : [feedback.errors];

    const on = (type: string, listener: (event: Event) => void): void =>
      panel.addEventListener(type, listener, { signal: listening.signal });
    on('tab-drawn', () => this.follow());
    on('change', () => feedback.checkSoon());
    on('click', ({ target }) => target instanceof HTMLLabelElement && target.control === this.textarea && this.focus());
    view.contentDOM.addEventListener('focus', () => void feedback.fetchNames());
    feedback.checkSoon(0);
    void feedback.fetchNames();
    if (hadFocus) this.focus();
  }

  disconnectedCallback(): void {
    if (!this.mounted) return;
    const { view, feedback, panel, listening } = this.mounted;
    leftBehind.set(panel, (leftBehind.get(panel) ?? new Map<string, EditorState>()).set(this.id, view.state));
    // A morph may be only moving it.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.mounted = undefined;
      listening.abort();
      feedback.stop();
      view.destroy();
    });
  }

  override focus(): void {
    this.mounted?.view.focus();
  }

  private startingState(panel: Element): EditorState {
    const { value, selectionStart, selectionEnd } = this.textarea;
    const extensions = [editing(this.textarea.dataset.template), this.wiring()];
    const earlier = leftBehind.get(panel)?.get(this.id);
    if (earlier?.doc.toString() === value) return EditorState.fromJSON(earlier.toJSON(KEPT), { extensions }, KEPT);
    const isInUse = document.activeElement === this.textarea;
    const selection = isInUse ? { anchor: selectionStart, head: selectionEnd } : { anchor: value.length };
    return EditorState.create({ doc: value, selection, extensions });
  }

  private wiring(): Extension {
    const { ariaLabel, labels } = this.textarea;
    return [
      EditorView.contentAttributes.of({ 'aria-label': ariaLabel ?? labels[0]?.textContent ?? '' }),
      // Errors are written beneath, so they need no tooltip.
      linter(null, { tooltipFilter: () => [] }),
      EditorState.changeFilter.of(() => !this.closest('.locked')),
      EditorView.updateListener.of(({ docChanged, state }) => {
        const text = docChanged ? state.doc.toString() : this.textarea.value;
        if (text === this.textarea.value) return;
        this.textarea.value = text;
        this.textarea.dispatchEvent(new Event('input', { bubbles: true }));
        this.mounted?.feedback.checkSoon();
      }),
    ];
  }

  /** After a redraw the text may be someone else's, and its errors and names may have changed. */
  private follow(): void {
    if (!this.mounted) return;
    const { view, feedback } = this.mounted;
    const { value } = this.textarea;
    if (value !== view.state.doc.toString()) {
      const changes = { from: 0, to: view.state.doc.length, insert: value };
      view.dispatch({ changes, annotations: Transaction.addToHistory.of(false) });
    }
    feedback.checkSoon(0);
    if (view.hasFocus) void feedback.fetchNames();
  }
}

customElements.define('expression-editor', ExpressionEditor);
