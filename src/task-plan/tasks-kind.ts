import { z } from 'zod';
import { UserError } from '../platform/user-error.js';
import type { FieldKind, Form, RowEdit } from '../property-tab/declaration.js';
import { posted, postedList } from '../property-tab/kinds/posted.js';
import { editList, idOfNamed, nameOfId, optionsOf, unlessEmpty } from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';
import { TASK_TYPES, type Task, type TaskType } from './task.js';

const MOST_TASKS = 200;
const TYPE_NAMES = Object.keys(TASK_TYPES) as TaskType[];
const USAGE = 'must be a list such as [{ type: analysis, tables: [Balances] }].';

interface TaskRow {
  readonly type: TaskType;
  readonly tables?: string[];
  readonly mandatory?: boolean;
}

function rowOf(type: TaskType, tables: string[], mandatory: boolean): TaskRow {
  return { type, ...(tables.length > 0 && { tables }), ...(!mandatory && { mandatory }) };
}

export const tasksKind: FieldKind<Task[], TaskRow[]> = {
  widget: 'task-plan/tasks',
  takes: `a list of \`type\` (${TYPE_NAMES.join(', ')}), \`tables\` and \`mandatory\` (true unless it is set)`,
  schema: z
    .array(
      z.strictObject(
        {
          type: z.enum(TYPE_NAMES, { error: `need "type" to be one of: ${TYPE_NAMES.join(', ')}.` }),
          tables: z.array(TEXT, { error: 'need "tables" to be a list of names, such as [Balances].' }).optional(),
          mandatory: z.boolean({ error: 'need "mandatory" to be true or false.' }).optional(),
        },
        { error: USAGE },
      ),
      { error: USAGE },
    )
    .max(MOST_TASKS, `can be at most ${MOST_TASKS}.`),
  resolve: (rows, references) =>
    rows.map(({ type, tables = [], mandatory = true }, index) => {
      const { label, tables: takes } = TASK_TYPES[type];
      if (takes === 'none' && tables.length > 0) throw new UserError(`Task ${index + 1}, ${label}, takes no tables.`);
      const tableIds = [...new Set(tables.map((name) => idOfNamed('table', references.tables, name)))];
      return { type, tableIds, mandatory };
    }),
  write: (tasks, { tables }) =>
    tasks.map(({ type, tableIds, mandatory }) =>
      rowOf(
        type,
        tableIds.map((id) => nameOfId(tables, id)),
        mandatory,
      ),
    ),
  fromForm: (form, key) => unlessEmpty(postedTasks(form, key)),
  view: (rows = [], references) => ({
    rows: rows.map(({ type, tables = [], mandatory = true }, index) => ({
      number: index + 1,
      types: TYPE_NAMES.map((value) => ({ value, label: TASK_TYPES[value].label, selected: value === type })),
      does: TASK_TYPES[type].help,
      takesTables: TASK_TYPES[type].tables !== 'none',
      tables: tables.map((name) => ({ options: optionsOf(references.tables, name) })),
      mandatory,
    })),
  }),
  summary: (rows) =>
    rows
      .map(({ type, tables, mandatory = true }) =>
        [TASK_TYPES[type].label, tables && `of ${tables.join(', ')}`, !mandatory && '(not Mandatory)']
          .filter(Boolean)
          .join(' '),
      )
      .join('; '),
  editRows: (rows = [], edit) => editTasks(rows, edit),
  ids: (tasks) => tasks.flatMap(({ tableIds }) => tableIds),
};

function postedTasks(form: Form, key: string): TaskRow[] {
  const rows: TaskRow[] = [];
  for (let own = `${key}.0`; `${own}.type` in form; own = `${key}.${rows.length}`) {
    const type = TYPE_NAMES.find((name) => name === posted(form, `${own}.type`)) ?? 'analysis';
    const tables = TASK_TYPES[type].tables === 'none' ? [] : postedList(form, `${own}.attribute`);
    rows.push(rowOf(type, tables, `${own}.mandatory` in form));
  }
  return rows;
}

/** The path is a task's position, and then a table's in it. */
function editTasks(rows: readonly TaskRow[], { action, path }: RowEdit): TaskRow[] {
  const [position = -1, ...inside] = path;
  const row = rows[position];
  if (row && action === 'up') return rows.toSpliced(position, 1).toSpliced(Math.max(0, position - 1), 0, row);
  if (!row || (action === 'remove' && inside.length === 0))
    return editList<TaskRow>(rows, { action, path }, { type: 'analysis', tables: [''] });
  const tables = editList(row.tables ?? [], { action, path: inside }, '');
  return rows.with(position, rowOf(row.type, tables, row.mandatory ?? true));
}
