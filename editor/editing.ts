import { acceptCompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { completion } from './completion.js';
import { language } from './language.js';
import { namesField } from './names.js';
import { signatureHelp } from './signature.js';
import { theme } from './theme.js';
import { typing } from './typing.js';

/** Everything that needs no server. */
export const editing: Extension = [
  language,
  theme,
  namesField,
  completion,
  signatureHelp,
  typing,
  history(),
  closeBrackets(),
  bracketMatching(),
  placeholder('Type a name, or = for a list'),
  EditorView.lineWrapping,
  keymap.of([
    // With no list open this does nothing, so Tab moves on to the next field.
    { key: 'Tab', run: acceptCompletion },
    // The tab saves on this, so it must not also add a line.
    { key: 'Mod-Enter', run: () => true },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
  ]),
];
