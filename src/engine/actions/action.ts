import type { ValueType } from '../../platform/value-type.js';
import type { Filter } from '../filter/filter.js';

/** One field of the form that an action shows first. Its value is `_prompt.NAME`. */
export interface InputField extends ValueType {
  readonly name: string;
  readonly mandatory: boolean;
  readonly defaultExpression: string | null;
  /** As typed. With none, any value will do. */
  readonly choices: readonly string[];
}

export interface ContextParameter {
  readonly name: string;
  readonly expression: string;
}

export interface Assignment {
  readonly attributeId: number;
  readonly expression: string;
}

/** `over` says which records it goes through, each of which is `in` to its expressions. */
export const STEP_KINDS = {
  update: { label: 'Update the chosen records', change: 'update', over: 'chosen' },
  delete: { label: 'Delete the chosen records', change: 'delete', over: 'chosen' },
  insert: { label: 'Insert one record', change: 'insert', over: 'nothing' },
  insertEach: { label: 'Insert a record for each chosen one', change: 'insert', over: 'chosen' },
  updateMatching: { label: 'Update the records that match a filter', change: 'update', over: 'matching' },
  deleteMatching: { label: 'Delete the records that match a filter', change: 'delete', over: 'matching' },
} as const;

export type StepKind = keyof typeof STEP_KINDS;

export interface ActionStep {
  readonly kind: StepKind;
  /** The table that it writes. Null is the action's own. */
  readonly tableId: number | null;
  /** On the records that it goes through. */
  readonly filter: Filter | null;
  /** One of their table's saved filters, which they must pass too. It is folded into `filter` before the step is checked. */
  readonly filterId: number | null;
  readonly set: readonly Assignment[];
}

export interface Action {
  readonly id: number;
  readonly name: string;
  readonly tableId: number;
  readonly actsOn: 'selected' | 'filtered' | 'nothing';
  readonly inputForm: readonly InputField[];
  readonly fileTableId: number | null;
  readonly filesMandatory: boolean;
  readonly contextParameters: readonly ContextParameter[];
  readonly validationExpression: string | null;
  readonly steps: readonly ActionStep[];
  readonly runTableId: number | null;
  readonly taskPlanId: number | null;
  readonly resultMessage: string | null;
}

/** Whether it can write a table other than the action's own. */
export function namesTable(kind: StepKind): boolean {
  return kind !== 'update' && kind !== 'delete';
}

export function writtenTableId(action: Pick<Action, 'tableId'>, step: Pick<ActionStep, 'tableId'>): number {
  return step.tableId ?? action.tableId;
}

/** The table whose records a step goes through, if it has one. */
export function sourceTableId(
  action: Pick<Action, 'tableId'>,
  step: Pick<ActionStep, 'kind' | 'tableId'>,
): number | null {
  const { over } = STEP_KINDS[step.kind];
  return over === 'nothing' ? null : over === 'chosen' ? action.tableId : writtenTableId(action, step);
}

/** Those that it reads or writes, in the order in which every writer locks them. */
export function tableIdsOf(action: Action): number[] {
  const ids = [action.tableId, action.fileTableId, ...action.steps.map(({ tableId }) => tableId)];
  return [...new Set(ids.filter((id) => id !== null))].sort((a, b) => a - b);
}
