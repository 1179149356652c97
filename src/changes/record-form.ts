import type { Request } from 'express';
import type { HistoryEntry } from '../engine/reading/history.js';
import { ownFile } from '../files/file-fields.js';
import type { TableDefinition } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { requirePermission } from '../platform/permissions.js';
import { NotFoundError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
import { numberParameter } from '../platform/web/parameters.js';
import { summaryOf } from '../records/table-summary.js';
import type { ViewDefinition } from '../view/resolve.js';
import { recordAddress } from './addresses.js';
import { editingView } from './editing-view.js';
import { fieldViews, refusalOf, type Attempt, type FieldView } from './field-view.js';
import { writeSeen } from './posted-save.js';
import type { OpenRecord } from './record.service.js';

interface Options {
  readonly view?: ViewDefinition;
  /** The view that the record was reached by. */
  readonly via?: ViewDefinition;
  /** The screen that the form stands on, where that is not the record's own. */
  readonly back?: string;
  readonly attempt?: Attempt;
  /** A version to show, which cannot be changed. */
  readonly earlier?: HistoryEntry;
}

export interface RecordForm extends Record<string, unknown> {
  readonly fields: readonly FieldView[];
  readonly canChange: boolean;
  readonly canAdd: boolean;
  readonly deletesRecords: boolean;
}

/** What `changes/form` shows of a record. */
export async function recordForm(context: Context, record: OpenRecord, options: Options): Promise<RecordForm> {
  const { model, table, uid, attributes, current, range } = record;
  const { view, via = view, back, attempt, earlier } = options;
  const editing = editingView(model, table, context.actor, attributes);
  const canChange = editing !== null && !editing.needsAuditing;
  const isEditable = canChange && range !== null && !earlier;
  const values = new Map(attributes.map(({ id }, at) => [id, (earlier ?? current).values[at] ?? null]));
  const columns = isEditable ? editing.columns : [];
  const fields = await fieldViews(context, { model, table, attributes, values, columns, view, via, attempt });
  return {
    ...{ range, fields, isEditable, canChange, back, uid },
    address: recordAddress(table.id, uid, via?.id),
    traceAddress: `/tables/${table.id}/trace/${(earlier ?? current).version}`,
    table: summaryOf(table),
    seen: writeSeen(record.seen),
    note: attempt?.note,
    canSave: fields.some((field) => field.isEditable),
    canDelete: isEditable && editing.deletesRecords,
    canAdd: canChange && editing.addsRecords,
    deletesRecords: editing?.deletesRecords ?? false,
    file: range && ownFile(table, uid),
    needsAuditing: editing?.needsAuditing,
    isStale: attempt?.objections.some((objection) => objection.current),
    refusal: refusalOf(attempt, fields),
  };
}

/** The view that the address names, if it names one. */
export function viewIn(request: Request, context: Context, table: TableDefinition): ViewDefinition | undefined {
  const wanted = numberParameter(request.query, 'view');
  if (wanted === undefined) return undefined;
  const view = table.views.find(({ id }) => id === wanted);
  if (!view) throw new NotFoundError(`${table.name} has no such view.`);
  requirePermission(context, 'view', view);
  return view;
}

/** What a record's page is headed by, and leads back to. */
export function listOf(table: TableDefinition, view: ViewDefinition | undefined): { name: string; address: string } {
  return { name: (view ?? table).name, address: view ? `/views/${view.id}` : `/tables/${table.id}` };
}

/** Where a form that stands on a view's screen goes once it is saved. */
export function backOf(request: Request): string | undefined {
  return /^\/views\/\d+(\?[!-~]*)?$/.exec(formField(request, 'back'))?.[0];
}
