import type { ObjectType } from '../model/object-type.js';
import { UserError } from '../platform/user-error.js';
import { inboxState, pollSoon } from './inbox-state.js';
import { MAIL_ACCOUNT } from './mail-account.declaration.js';
import { MailAccountEntity, type MailAccount } from './mail-account.entity.js';

export const MAIL_ACCOUNT_TYPE: ObjectType<MailAccount> = {
  declaration: MAIL_ACCOUNT,
  entity: MailAccountEntity,
  collection: 'mailAccounts',
  blank: { changedBy: 'all' },
  privilege: 'administer',
  problems: (_model, { smtpHost, imapHost }) =>
    smtpHost === null && imapHost === null
      ? [{ property: 'smtpHost', message: 'It needs an SMTP Host to send, or an IMAP Host to collect.' }]
      : [],
  summary: (_model, account) => mailAccountSummary(account),
  tabData: async ({ db }, _model, account) => ({ account, inbox: await inboxState(db, account.id) }),
  async saved({ db }, { model, after }): Promise<void> {
    if (!after) return;
    const rival = [...model.mailAccounts.values()].find(({ id, isDefault }) => isDefault && id !== after.id);
    if (after.isDefault && rival)
      throw new UserError(`${rival.name} is the Default Sender already. Untick it there first.`);
    await pollSoon(db, after.id);
  },
};

export function mailAccountSummary({ enabled, smtpHost, imapHost, isDefault }: MailAccount): string {
  const does = [smtpHost && (isDefault ? 'sends by default' : 'sends'), imapHost && 'collects'];
  return enabled ? does.filter(Boolean).join(', ') : 'disabled';
}
