import { pickedCompletion, startCompletion, type Completion } from '@codemirror/autocomplete';
import type { EditorView } from '@codemirror/view';
import type { FunctionHelp, Member, Names, Owner } from '../src/editor/protocol.js';
import { element } from './dom.js';

/** Writes `before` and `after` in place of what was typed, with the cursor between them. */
function around(before: string, after: string, { goOn = false } = {}): Completion['apply'] {
  return (view: EditorView, completion: Completion, from: number, to: number) => {
    const isOpen = before.endsWith('(') && view.state.sliceDoc(to, to + 1) === '(';
    view.dispatch({
      changes: { from, to, insert: isOpen ? before.slice(0, -1) : before + after },
      selection: { anchor: from + before.length },
      annotations: pickedCompletion.of(completion),
      userEvent: 'input.complete',
    });
    if (goOn) startCompletion(view);
  };
}

export function memberOption({ name, written, detail }: Member): Completion {
  return { label: name, apply: written, detail, type: 'attribute' };
}

function ownerOptions({ name, detail, members, offersMembers }: Owner): Completion[] {
  const references = (offersMembers ? members : []).map((member) => {
    const reference = `${name}.${member.written}`;
    const boost = name.startsWith('_') ? 2 : 3;
    return { ...memberOption(member), displayLabel: reference, apply: reference, boost };
  });
  const boost = name.startsWith('_') ? -1 : 1;
  return [{ label: name, detail, type: 'pipe', boost, apply: around(`${name}.`, '', { goOn: true }) }, ...references];
}

function functionOptions({ name, forms, help, example, aliases }: FunctionHelp): Completion[] {
  const parameters = (forms[0] ?? []).map((parameter) => parameter.name + (parameter.repeats ? ', …' : ''));
  const option: Completion = {
    label: name,
    detail: `(${parameters.join(', ')})`,
    type: 'function',
    apply: forms.some((form) => form.length > 0) ? around(`${name}(`, ')') : `${name}()`,
    info: () =>
      element('div', '', help, element('div', 'cm-example', `${example.expression} → ${example.result || 'null'}`)),
  };
  const known = (alias: string): Completion => ({
    ...option,
    label: alias.toLowerCase(),
    displayLabel: name,
    detail: `${alias} in Excel`,
    type: 'alias',
    boost: -2,
  });
  return [option, ...aliases.map(known)];
}

/** What can start a value. */
export function valueOptions({ owners, words, functions }: Names): Completion[] {
  return [
    ...owners.flatMap(ownerOptions),
    ...functions.flatMap(functionOptions),
    ...words.map(({ name, detail }) => ({ label: name, detail, type: 'word', boost: -1 })),
  ];
}
