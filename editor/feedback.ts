import { startCompletion } from '@codemirror/autocomplete';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import type { EditorView } from '@codemirror/view';
import type { Fix, Mistake } from '../src/editor/protocol.js';
import { element } from './dom.js';
import { setNames } from './names.js';
import { ask } from './server.js';

const TYPING_PAUSE_MS = 250;

const hasError = (mistakes: readonly Mistake[]): boolean => mistakes.some(({ isWarning }) => !isWarning);

/** What the server says of an expression: underlines in the editor, and errors or a preview beneath it. */
export class Feedback {
  readonly errors = element('div', 'expression-errors');
  readonly preview = element('div', 'expression-preview');
  private checking = new AbortController();
  private readonly naming = new AbortController();
  private namesAsked = 0;
  private namesShown = 0;
  private timer = 0;

  constructor(
    private readonly view: EditorView,
    private readonly textarea: () => HTMLTextAreaElement,
  ) {
    this.errors.ariaLive = 'polite';
  }

  /** Drops any answer that is on its way, since it is about an older form. */
  checkSoon(delay = TYPING_PAUSE_MS): void {
    this.stopChecking();
    const { signal } = (this.checking = new AbortController());
    this.preview.ariaBusy = 'true';
    for (const button of this.errors.querySelectorAll('button')) button.ariaDisabled = 'true';
    this.timer = setTimeout(() => void this.check(signal), delay);
  }

  async fetchNames(): Promise<void> {
    const turn = ++this.namesAsked;
    const { view } = this;
    const { doc } = view.state;
    // A failure is told by the check, and the names that are known stay in use.
    const names = await ask('names', this.textarea(), this.naming.signal).catch(() => null);
    if (!names || turn < this.namesShown) return;
    const wasTypedBlind = this.namesShown === 0 && view.hasFocus && view.state.doc !== doc;
    this.namesShown = turn;
    // What was typed before the first names came is completed now.
    view.dispatch({ effects: setNames.of(names), ...(wasTypedBlind && { userEvent: 'input.type' }) });
    if (wasTypedBlind && view.state.doc.length === 0) startCompletion(view);
  }

  stop(): void {
    this.stopChecking();
    this.naming.abort();
  }

  private stopChecking(): void {
    clearTimeout(this.timer);
    this.checking.abort();
  }

  private async check(signal: AbortSignal): Promise<void> {
    try {
      const isEmpty = this.textarea().value.trim() === '';
      const { mistakes } = isEmpty ? { mistakes: [] } : await ask('check', this.textarea(), signal);
      this.show(mistakes);
      const { preview } = this.textarea().dataset;
      // In a list of rows, only the one that is being edited has room for it.
      const hasRoom = preview === 'quiet' ? this.view.hasFocus : preview !== undefined;
      const wanted = !isEmpty && !hasError(mistakes) && hasRoom;
      this.preview.innerHTML = wanted ? (await ask('preview', this.textarea(), signal)).html : '';
    } catch {
      if (signal.aborted) return;
      this.show([]);
      this.preview.replaceChildren(element('p', 'field-help', 'This could not be checked just now. Apply checks it.'));
    }
    this.preview.ariaBusy = null;
    // Tab stops here only where there is something to scroll.
    this.preview.tabIndex = this.preview.scrollWidth > this.preview.clientWidth ? 0 : -1;
  }

  private show(mistakes: readonly Mistake[]): void {
    const { view } = this;
    const diagnostics = mistakes.map(({ from, to, message, isWarning }): Diagnostic => ({
      from,
      to,
      message,
      severity: isWarning ? 'warning' : 'error',
    }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
    view.contentDOM.ariaInvalid = String(hasError(mistakes));
    this.errors.dataset.checked = '';
    this.errors.replaceChildren(
      ...mistakes.map(({ message, fixes, isWarning }) =>
        element(
          'p',
          '',
          element('span', isWarning ? 'level-warning' : '', message),
          ...fixes.map((fix) => this.button(fix)),
        ),
      ),
    );
  }

  private button({ label, changes }: Fix): HTMLButtonElement {
    const { view } = this;
    const { doc } = view.state;
    const button = element('button', 'button small', label);
    button.type = 'button';
    button.addEventListener('click', () => {
      view.focus();
      if (!view.state.doc.eq(doc)) return;
      view.dispatch({ changes, selection: view.state.selection.map(view.state.changes(changes), 1) });
      this.checkSoon(0);
    });
    return button;
  }
}
