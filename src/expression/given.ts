import { nameKey } from '../platform/names.js';
import type { ValueType } from '../platform/value-type.js';
import { parser } from './generated/parser.js';
import { tokensOf } from './parse/tokens.js';

export interface GivenMember extends ValueType {
  readonly name: string;
  /** Where it stands for an attribute, so that a rename reaches it. */
  readonly id?: number;
  readonly isList?: boolean;
}

export type GivenShape =
  | { readonly is: 'value' | 'list'; readonly type: ValueType }
  | { readonly is: 'record' | 'records'; readonly members: readonly GivenMember[] }
  /** Any label may follow the dot, and is text. */
  | { readonly is: 'labels' };

const value = (type: ValueType['type']): GivenShape => ({ is: 'value', type: { type } });

const LOGGED: GivenShape = {
  is: 'records',
  members: [
    { name: 'message', type: 'string' },
    { name: 'table', type: 'string' },
    { name: 'time', type: 'datetime' },
  ],
};

const FILES: GivenShape = {
  is: 'records',
  members: [
    { name: 'name', type: 'string' },
    { name: 'path', type: 'string' },
    { name: 'size', type: 'integer' },
    { name: 'records', type: 'integer' },
  ],
};

const IN_ACTIONS = 'in an action';
const WITH_FILES = 'in an action that takes files';
const IN_RESULT_MESSAGE = "in an action's Result Message";
const AFTER_EXPORT = 'in an HTTP exporter, after the export';
const IN_RESULTS = "in a task plan's notifications and an action's Result Message";

/** Those that have the same shape wherever they are given. `where` completes "… can be used only …". */
const FIXED = {
  _url: { where: 'in an HTTP collector or exporter', shape: value('string') },
  _response: { where: AFTER_EXPORT, shape: value('string') },
  _success: { where: AFTER_EXPORT, shape: value('trueFalse') },
  _action: { where: IN_ACTIONS, shape: value('string') },
  _files: { where: WITH_FILES, shape: { is: 'list', type: { type: 'string' } } },
  _fileIds: { where: WITH_FILES, shape: { is: 'list', type: { type: 'integer' } } },
  _folderId: { where: WITH_FILES, shape: value('integer') },
  _inserted: { where: IN_RESULT_MESSAGE, shape: value('integer') },
  _updated: { where: IN_RESULT_MESSAGE, shape: value('integer') },
  _deleted: { where: IN_RESULT_MESSAGE, shape: value('integer') },
  _taskPlan: { where: IN_RESULTS, shape: value('string') },
  _suspended: { where: IN_RESULTS, shape: value('trueFalse') },
  _errors: { where: IN_RESULTS, shape: value('integer') },
  _warnings: { where: IN_RESULTS, shape: value('integer') },
  _messages: { where: IN_RESULTS, shape: value('integer') },
  _fileCount: { where: IN_RESULTS, shape: value('integer') },
  _error: { where: IN_RESULTS, shape: LOGGED },
  _warning: { where: IN_RESULTS, shape: LOGGED },
  _file: { where: IN_RESULTS, shape: FILES },
} as const satisfies Record<string, { where: string; shape: GivenShape }>;

const SHAPED = {
  _keyList: { where: 'in a collector behind a Directed pipe' },
  _form: { where: "in a view's filter, or an action that acts on records" },
  _context: { where: 'in an action, after its Context Parameter has been computed' },
  _prompt: { where: "in a view's filter, or an action that has an Input Form" },
  _grid: { where: 'in an action that acts on records' },
} as const;

/** The internal variables that a place gives its expressions, apart from those of a run. */
export interface Given extends Readonly<Partial<Record<keyof typeof FIXED, boolean>>> {
  /** The type of its elements. */
  readonly _keyList?: ValueType;
  readonly _form?: readonly GivenMember[];
  readonly _context?: readonly GivenMember[];
  readonly _prompt?: readonly GivenMember[] | 'labels';
  readonly _grid?: readonly GivenMember[];
}

export type GivenName = keyof Given;

export const GIVEN_VARIABLES = Object.entries({ ...FIXED, ...SHAPED }).map(([name, { where }]) => ({
  name: name as GivenName,
  where,
}));

/** What task plan notifications and action results have. */
export const RESULT_VARIABLES = {
  _taskPlan: true,
  _suspended: true,
  _errors: true,
  _warnings: true,
  _messages: true,
  _fileCount: true,
  _error: true,
  _warning: true,
  _file: true,
} as const satisfies Given;

/** Undefined where the place does not give it. */
export function givenShape(name: string, given: Given = {}): GivenShape | undefined {
  switch (name) {
    case '_keyList':
      return given._keyList && { is: 'list', type: given._keyList };
    case '_grid':
      return given._grid && { is: 'records', members: given._grid };
    case '_form':
    case '_context':
    case '_prompt': {
      const members = given[name];
      return members === 'labels' ? { is: 'labels' } : members && { is: 'record', members };
    }
    default:
      return name in FIXED && given[name as GivenName] ? FIXED[name as keyof typeof FIXED].shape : undefined;
  }
}

/** The name under which `Bindings.internal` is asked for a member. */
export function memberKey(variable: GivenName, member: string): `${GivenName}.${string}` {
  return `${variable}.${nameKey(member)}`;
}

export const LABEL = /^\p{L}[\p{L}\d_]*$/u;

/** The labels after `_prompt.` in some expressions, each once and as it is first written. */
export function promptLabels(texts: readonly string[]): string[] {
  const labels = new Map<string, string>();
  for (const text of texts.filter((each) => /_prompt/i.test(each))) {
    const words = tokensOf(parser.parse(text)).map(({ from, to }) => text.slice(from, to));
    words.forEach((word, index) => {
      if (nameKey(word) !== '_prompt' || words[index - 1] === '.' || words[index + 1] !== '.') return;
      const label = (words[index + 2] ?? '').replace(/^(["'])(.*)\1$/, '$2');
      if (LABEL.test(label) && !labels.has(nameKey(label))) labels.set(nameKey(label), label);
    });
  }
  return [...labels.values()];
}
