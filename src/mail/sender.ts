import type { Definitions } from '../model/definitions.js';
import { UserError } from '../platform/user-error.js';
import type { MailAccount } from './mail-account.entity.js';

/** The account that is to send: the chosen one, or else the default one, or the only one. */
export function senderOf({ mailAccounts }: Definitions, accountId: number | null): MailAccount {
  const senders = [...mailAccounts.values()].filter(({ smtpHost, enabled }) => smtpHost !== null && enabled);
  const account =
    accountId === null
      ? ([...mailAccounts.values()].find(({ isDefault }) => isDefault) ??
        (senders.length === 1 ? senders[0] : undefined))
      : mailAccounts.get(accountId);
  if (!account) {
    throw new UserError(
      senders.length > 1
        ? 'Several mail accounts send, and none is the Default Sender. Choose one.'
        : 'No mail account sends. An administrator can add one in the System Configuration.',
    );
  }
  if (account.smtpHost === null) throw new UserError(`${account.name} has no SMTP Host, so it cannot send.`);
  if (!account.enabled) throw new UserError(`The mail account ${account.name} is disabled.`);
  return account;
}

export function senderProblem(model: Definitions, accountId: number | null): string | null {
  try {
    senderOf(model, accountId);
    return null;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
