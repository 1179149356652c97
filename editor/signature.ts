import { syntaxTree } from '@codemirror/language';
import type { EditorState } from '@codemirror/state';
import { showTooltip, type Tooltip } from '@codemirror/view';
import type { SyntaxNode } from '@lezer/common';
import type { FunctionHelp } from '../src/editor/protocol.js';
import { element } from './dom.js';
import { named, namesField } from './names.js';

/** The innermost call whose brackets hold the cursor. */
function signatureAt(state: EditorState): Tooltip | null {
  const { head } = state.selection.main;
  const end = state.sliceDoc(0, head).trimEnd().length;
  for (let node: SyntaxNode | null = syntaxTree(state).resolveInner(end, -1); node; node = node.parent) {
    const [callee, opening, closing] = [node.getChild('Name'), node.getChild('('), node.getChild(')')];
    if (node.name !== 'Call' || !callee || !opening || head < opening.to || (closing && head > closing.from)) continue;
    const help = named(state.field(namesField).functions, state.sliceDoc(callee.from, callee.to));
    if (!help) return null;
    const commas = node.getChildren(',');
    const current = commas.filter(({ to }) => to <= head).length;
    // Above the first line, it hides nothing that has been typed.
    return {
      pos: 0,
      above: true,
      create: () => ({ dom: draw(help, current, commas.length + 1), offset: { x: -9, y: 9 } }),
    };
  }
  return null;
}

function draw({ name, forms, help }: FunctionHelp, current: number, given: number): HTMLElement {
  const longest = forms.reduce((a, b) => (b.length > a.length ? b : a));
  const extendsOthers = forms.every((form) => form.every((each, place) => each.name === longest[place]?.name));
  const form = extendsOthers ? longest : (forms.find(({ length }) => length >= given) ?? longest);
  const needed = extendsOthers ? Math.min(...forms.map(({ length }) => length)) : form.length;
  const marked = current >= form.length ? form.findLastIndex(({ repeats }) => repeats) : current;
  const parameters = form.flatMap((parameter, place) => {
    const text = parameter.name + (parameter.repeats ? ', …' : '');
    const shown = place < needed ? text : `[${text}]`;
    return [place > 0 ? ', ' : '', place === marked ? element('mark', '', shown) : shown];
  });
  return element('div', 'cm-signature', element('code', '', `${name}(`, ...parameters, ')'), element('div', '', help));
}

export const signatureHelp = showTooltip.compute(['doc', 'selection', namesField], signatureAt);
