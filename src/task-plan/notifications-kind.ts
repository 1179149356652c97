import { z } from 'zod';
import { mapTemplate } from '../expression/index.js';
import { readAddresses } from '../mail/addresses.js';
import { UserError } from '../platform/user-error.js';
import type { FieldKind } from '../property-tab/declaration.js';
import { postedList } from '../property-tab/kinds/posted.js';
import { editList, unlessEmpty } from '../property-tab/kinds/references.js';
import { TEXT } from '../property-tab/kinds/simple.js';
import type { NotificationRule } from './notification.js';

const MOST_RULES = 50;
const USAGE = 'must be a list such as [{ when: _errors > 0, recipients: ops@example.com }].';
const PARTS = ['when', 'recipients', 'subject', 'body'] as const;

type RuleRow = Partial<Record<(typeof PARTS)[number], string>>;

function rowOf(part: (name: keyof RuleRow) => string | null | undefined): RuleRow {
  return Object.fromEntries(PARTS.flatMap((name) => (part(name)?.trim() ? [[name, part(name) as string]] : [])));
}

export const notificationsKind: FieldKind<NotificationRule[], RuleRow[]> = {
  widget: 'task-plan/notifications',
  takes: 'a list of `when` (an expression), `recipients` (addresses, with commas between), `subject` and `body`',
  schema: z
    .array(
      z.strictObject(
        { when: TEXT.optional(), recipients: TEXT.optional(), subject: TEXT.optional(), body: TEXT.optional() },
        { error: USAGE },
      ),
      { error: USAGE },
    )
    .max(MOST_RULES, `can be at most ${MOST_RULES}.`),
  resolve: (rows) =>
    rows.map((row, index) => {
      const { when = null, recipients = '', subject = null, body = null } = rowOf((name) => row[name]);
      const addresses = readAddresses([recipients]);
      if (addresses.length === 0) throw new UserError(`Rule ${index + 1} needs Recipients.`);
      return { when, recipients: addresses.join(', '), subject, body };
    }),
  write: (rules) => rules.map((rule) => rowOf((name) => rule[name])),
  fromForm: (form, key) =>
    unlessEmpty(
      postedList(form, `${key}.recipients`).map((_, row) => rowOf((name) => postedList(form, `${key}.${name}`)[row])),
    ),
  view: (rows = []) => ({ rows: rows.map((row, index) => ({ ...row, number: index + 1 })) }),
  summary: (rows) =>
    rows
      .map(({ when, recipients = '', subject, body }) =>
        [when ? `When ${when}, mail` : 'Mail', recipients, subject && `"${subject}"`, body && `saying "${body}"`]
          .filter(Boolean)
          .join(' '),
      )
      .join('; '),
  editRows: (rows = [], edit) => editList<RuleRow>(rows, edit, { when: '_errors > 0' }),
  mapExpressions: (rules, change) =>
    rules.map(({ when, recipients, subject, body }, row) => ({
      when: when && change(when, [row, 'when']),
      recipients,
      subject: subject && mapTemplate(subject, (text) => change(text, [row, 'subject'])),
      body: body && mapTemplate(body, (text) => change(text, [row, 'body'])),
    })),
};
