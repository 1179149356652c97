import { mailAccountSummary } from '../mail/mail-account.type.js';
import { byName, type SystemDefinition } from '../model/definitions.js';
import type { ObjectType } from '../model/object-type.js';
import { SYSTEM } from './system.declaration.js';
import { SystemEntity } from './system.entity.js';
import { requireKnownToDatabase } from './time-zone.js';

export const SYSTEM_TYPE: ObjectType<SystemDefinition> = {
  declaration: SYSTEM,
  entity: SystemEntity,
  collection: 'system',
  privilege: 'administer',
  tabData: (_context, { mailAccounts }) =>
    Promise.resolve({
      mailAccounts: byName(mailAccounts).map((account) => ({ ...account, summary: mailAccountSummary(account) })),
    }),
  async saved({ db }, { before, after }): Promise<void> {
    if (after && after.timeZone !== before?.timeZone) await requireKnownToDatabase(db, after.timeZone);
  },
};
