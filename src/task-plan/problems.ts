import { isComputed, type Finding } from '../engine/model.js';
import { isInMemory } from '../engine/runs/sources.js';
import { checkExpression, checkTemplate, type ExpressionError } from '../expression/index.js';
import type { Definitions, TableDefinition } from '../model/definitions.js';
import { notificationScope } from './notification-scope.js';
import type { TaskPlan } from './task-plan.entity.js';
import { TASK_TYPES, type Task } from './task.js';

type Problem = Omit<Finding, 'objectId'>;

export function planProblems(model: Definitions, plan: TaskPlan): Problem[] {
  return [...taskProblems(model, plan), ...ruleProblems(model, plan)];
}

function taskProblems(model: Definitions, { tasks }: TaskPlan): Problem[] {
  return tasks.flatMap((task, index) => {
    const { label, tables: takes } = TASK_TYPES[task.type];
    const tables = task.tableIds.flatMap((id) => model.tables.get(id) ?? []);
    const reasons =
      takes === 'needed' && tables.length === 0 ? ['It needs a table.'] : tables.flatMap((table) => unfit(task, table));
    return reasons.map((reason) => ({ property: 'tasks', message: `Task ${index + 1}, ${label}: ${reason}` }));
  });
}

function unfit({ type }: Task, table: TableDefinition): string[] {
  const holdsRecords = table.kind === 'table' || table.kind === 'file-table';
  if (type !== 'analysis') return holdsRecords && !isInMemory(table) ? [] : [`${table.name} stores no records.`];
  if (!holdsRecords) return [];
  if (!isComputed(table)) return [`${table.name} has no pull pipe, so there is nothing to run.`];
  return isInMemory(table) ? [`${table.name} is In Memory, so it cannot be run. Run a table that reads it.`] : [];
}

function ruleProblems(model: Definitions, { notifications, mailAccountId }: TaskPlan): Problem[] {
  const scope = notificationScope(model);
  const problems = notifications.flatMap(({ when, subject, body }, index) => {
    const inPart = (
      label: string,
      text: string | null,
      check: (text: string) => readonly ExpressionError[],
    ): Problem[] =>
      (text === null ? [] : check(text)).map(({ message, span }) => ({
        property: 'notifications',
        message: `Rule ${index + 1}, ${label}: ${message}`,
        excerpt: { text: text ?? '', ...span },
      }));
    return [
      ...inPart('Send When', when, (text) => checkExpression(text, scope, { as: 'condition' }).errors),
      ...inPart('Subject', subject, (text) => checkTemplate(text, scope).errors),
      ...inPart('Body', body, (text) => checkTemplate(text, scope).errors),
    ];
  });
  const account = model.mailAccounts.get(mailAccountId ?? 0);
  if (account?.smtpHost !== null) return problems;
  return [...problems, { property: 'mailAccountId', message: `${account.name} has no SMTP Host, so it cannot send.` }];
}
