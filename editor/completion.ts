import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import { syntaxTree } from '@codemirror/language';
import type { EditorState } from '@codemirror/state';
import type { Names } from '../src/editor/protocol.js';
import { named, namesField } from './names.js';
import { memberOption, valueOptions } from './options.js';
import { isInExpression } from './template.js';

const WORD = /[$\p{L}\d_]*$/u;
const OWNER = /([\p{L}_][\p{L}\d_]*)(?:\[[^[\]]*\]|\.\d+)?\.$/u;
const SEQUENCE_CALL = /\b(?:next|cur)Value\(\s*$/i;

/** How far back from the cursor a name is looked for. */
const REACH = 300;

function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
  const names = state.field(namesField);
  const node = syntaxTree(state).resolveInner(pos, -1);
  const before = (end: number): string => state.sliceDoc(Math.max(0, end - REACH), end);
  if (node.name.endsWith('Comment') || !isInExpression(state, pos)) return null;
  if (node.name === 'Text') {
    const isClosed = /^(["']).*\1$/s.test(state.sliceDoc(node.from, node.to));
    if (isClosed && pos === node.to) return null;
    const options = (optionsAfter(before(node.from), names) ?? []).map((option): Completion => {
      const insert = option.apply as string;
      const [from, to] = [node.from, isClosed ? node.to : pos];
      const selection = { anchor: from + insert.length };
      return { ...option, apply: (view) => view.dispatch({ changes: { from, to, insert }, selection }) };
    });
    return { from: node.from + 1, options };
  }

  const typed = WORD.exec(before(pos))?.[0] ?? '';
  const from = pos - typed.length;
  const particular = optionsAfter(before(from), names);
  if (/^\d/.test(typed) || (!particular && !typed && !explicit)) return null;
  const options = particular ?? [...valueOptions(names), ...variableOptions(state, pos, names)];
  if (!explicit && isFinished(typed, options)) return null;
  return { from, options: typed ? options : inOrder(options), getMatch: matchInDisplay };
}

/** Where only one sort of name can stand: after a dot, or in a sequence's function. */
function optionsAfter(text: string, { owners, sequences }: Names): Completion[] | undefined {
  if (SEQUENCE_CALL.test(text)) return sequences.map(memberOption);
  if (!/(?<!\.)\.$/.test(text)) return undefined;
  return named(owners, OWNER.exec(text)?.[1] ?? '')?.members.map(memberOption) ?? [];
}

function variableOptions(state: EditorState, pos: number, { variables }: Names): Completion[] {
  const all = [...variables];
  syntaxTree(state).iterate({
    enter: ({ name: type, from, to }) => {
      if (type !== 'Variable' || to === pos) return;
      const name = state.sliceDoc(from, to);
      if (!named(all, name)) all.push({ name, detail: 'variable' });
    },
  });
  return all.map(({ name, detail }) => ({ label: name, detail, type: 'variable', boost: 2 }));
}

/** A name that is typed in full needs no list, which would only take the next Tab or Enter. */
function isFinished(typed: string, options: readonly Completion[]): boolean {
  const begun = options.filter(({ label }) => label.toLowerCase().startsWith(typed.toLowerCase()));
  return begun.length > 0 && begun.every((option) => option.label === typed && (option.apply ?? typed) === typed);
}

/** With nothing typed, attributes keep their table's order, and each function is listed once. */
function inOrder(options: readonly Completion[]): Completion[] {
  return options
    .filter(({ type }) => type !== 'alias')
    .map((option, place) => (option.type === 'attribute' ? { ...option, sortText: `${1e6 + place}` } : option));
}

function matchInDisplay({ label, displayLabel = label }: Completion, matched: readonly number[] = []): number[] {
  const offset = displayLabel.lastIndexOf(label);
  return offset < 0 ? [] : matched.map((position) => position + offset);
}

export const completion = autocompletion({
  override: [complete],
  icons: false,
  activateOnTypingDelay: 0,
  interactionDelay: 0,
  maxRenderedOptions: 200,
  optionClass: ({ type }) => `cm-option-${type}`,
  // Beside the list there is no room: the pane is narrow, and at the edge of the window.
  positionInfo: (view, list) => {
    const isAbove = list.top < (view.coordsAtPos(view.state.selection.main.head)?.top ?? 0);
    return { style: `left: -1px; right: -1px; ${isAbove ? 'bottom' : 'top'}: calc(100% + 4px)` };
  },
});
