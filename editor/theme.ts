import { EditorView } from '@codemirror/view';

const popUp = {
  border: '1px solid var(--border-strong)',
  borderRadius: 'var(--radius)',
  background: 'var(--surface-raised)',
  boxShadow: 'var(--shadow-large)',
  color: 'var(--text)',
  font: 'var(--text-small) / 1.45 var(--font)',
};

/** The page's sheets do not reach into the shadow root, but its tokens do. */
export const theme = EditorView.theme({
  '&': {
    border: '1px solid var(--border-strong)',
    borderRadius: 'var(--radius)',
    background: 'var(--surface)',
    scrollMarginBottom: '220px',
  },
  '&:has([aria-invalid="true"])': { borderColor: 'var(--danger)' },
  '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-1px' },
  '.cm-scroller': { font: 'var(--text-small) / 18px var(--font-mono)' },
  '.cm-content': { minHeight: 'var(--editor-height)', padding: '4px 0', caretColor: 'var(--text) !important' },
  '.cm-line': { padding: '0 var(--space-2)' },
  '.cm-template-value': { borderRadius: '3px', background: 'var(--accent-soft)', color: 'var(--syntax-name)' },
  '.cm-placeholder': { color: 'var(--text-muted)', fontFamily: 'var(--font)' },
  '&.cm-focused .cm-matchingBracket': { background: 'var(--accent-soft)', outline: '1px solid var(--border-strong)' },
  '&.cm-focused .cm-nonmatchingBracket': { background: 'none' },
  '.cm-lintRange-error, .cm-lintRange-warning': {
    background: 'none',
    textDecoration: 'underline wavy var(--danger)',
    textDecorationSkipInk: 'none',
    textUnderlineOffset: '3px',
  },
  '.cm-lintRange-warning': { textDecorationColor: 'var(--warning)' },

  '.cm-tooltip': popUp,
  '.cm-tooltip.cm-tooltip-autocomplete > ul': {
    boxSizing: 'border-box',
    width: '320px',
    maxHeight: '176px',
    padding: 'var(--space-1)',
    fontFamily: 'var(--font-mono)',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': {
    display: 'flex',
    gap: 'var(--space-3)',
    justifyContent: 'space-between',
    padding: '0 var(--space-2)',
    borderRadius: '4px',
    lineHeight: '24px',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]': {
    background: 'var(--accent-soft)',
    color: 'var(--text)',
  },
  '.cm-option-function .cm-completionLabel, .cm-option-alias .cm-completionLabel': { color: 'var(--syntax-function)' },
  '.cm-option-attribute .cm-completionLabel, .cm-option-pipe .cm-completionLabel': { color: 'var(--syntax-name)' },
  '.cm-option-variable .cm-completionLabel': { color: 'var(--syntax-variable)' },
  '.cm-completionMatchedText': { fontWeight: '700', textDecoration: 'none' },
  '.cm-completionDetail': {
    overflow: 'hidden',
    color: 'var(--text-muted)',
    fontFamily: 'var(--font)',
    fontStyle: 'normal',
    textOverflow: 'ellipsis',
  },
  '.cm-tooltip.cm-completionInfo': { width: 'auto', maxWidth: 'none', padding: 'var(--space-2) var(--space-3)' },
  '.cm-example': { marginTop: 'var(--space-1)', color: 'var(--text-muted)', fontFamily: 'var(--font-mono)' },

  '.cm-signature': {
    maxWidth: '380px',
    padding: 'var(--space-1) var(--space-2)',
    boxShadow: 'var(--shadow-small)',
    color: 'var(--text-muted)',
    pointerEvents: 'none',
  },
  '&:not(.cm-focused) .cm-signature': { display: 'none' },
  '.cm-signature code': { color: 'var(--text)', font: 'inherit', fontFamily: 'var(--font-mono)' },
  '.cm-signature mark': {
    borderRadius: '3px',
    background: 'var(--accent-soft)',
    color: 'var(--accent)',
    fontWeight: '700',
  },
});
