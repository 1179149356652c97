import { acceptCompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { completion } from './completion.js';
import { language } from './language.js';
import { namesField } from './names.js';
import { signatureHelp } from './signature.js';
import { template } from './template.js';
import { theme } from './theme.js';
import { typing } from './typing.js';

const shared: Extension = [
  theme,
  namesField,
  completion,
  typing,
  history(),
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

/** Everything that needs no server. A `templateKind` says that the text is no expression, but holds some. */
export function editing(templateKind: string | undefined): Extension {
  if (templateKind !== undefined) return [template(templateKind), shared];
  return [
    language,
    signatureHelp,
    shared,
    closeBrackets(),
    bracketMatching(),
    placeholder('Type a name, or = for a list'),
  ];
}
