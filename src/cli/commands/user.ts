import { GroupsService } from '../../access/groups.service.js';
import { PasswordsService } from '../../access/passwords.service.js';
import { TokensService } from '../../access/tokens.service.js';
import type { NewUser } from '../../access/user-fields.js';
import { UsersService, type User } from '../../access/users.service.js';
import { ModelService } from '../../model/model.service.js';
import { findNamed, nameKey, suggestion } from '../../platform/names.js';
import { readSettings } from '../../platform/settings.js';
import { NotFoundError, UserError } from '../../platform/user-error.js';
import { counted, quoted } from '../../platform/wording.js';
import { addressOf } from '../address.js';
import { withApplication, type Application } from '../application.js';
import { inColumns } from '../columns.js';
import { readPassword } from '../password.js';
import { print, say } from '../terminal.js';

type Details = Omit<NewUser, 'email' | 'password'> & { readonly password: boolean };

export async function addUser(email: string, { password: hasPassword, ...details }: Details): Promise<void> {
  const user = { ...details, email, ...(hasPassword && (await readPassword())) };
  await withApplication(async ({ services, context }) => {
    await services.get(UsersService).add(context, user);
    say(`Added ${email} as ${details.role}.`);
  });
}

export function listUsers(): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const rows = (await services.get(UsersService).list(context)).map((user) => [
      user.email,
      `${user.firstName} ${user.familyName}`.trim(),
      user.groups.join(', '),
      user.enabled ? 'enabled' : 'disabled',
    ]);
    print(inColumns(['Email', 'Name', 'Groups', 'Status'], rows));
  });
}

export function setUser(email: string, options: { groups?: string[]; enable?: true; disable?: true }): Promise<void> {
  if (options.enable && options.disable) throw new UserError('Give --enable or --disable, not both.');
  return withUser(email, async ({ services, context }, user) => {
    const groups = await services.get(GroupsService).groups(context);
    const groupIds = options.groups?.map((name) => {
      const group = findNamed(groups, name);
      if (group) return group.id;
      const names = groups.map((each) => each.name);
      throw new NotFoundError(`There is no group ${quoted(name)}.${suggestion(name, names)}`);
    });
    const enabled = options.disable ? false : (options.enable ?? user.enabled);
    await services.get(UsersService).save(context, user.id, { ...user, enabled, groupIds: groupIds ?? user.groupIds });
    say(`Saved ${user.email}.`);
  });
}

export function printLink(email: string): Promise<void> {
  return withUser(email, async ({ services, context }, { id }) => {
    const { host, port } = readSettings();
    const { systemUrl } = (await services.get(ModelService).current(context)).system;
    print((systemUrl ?? addressOf(host, port)) + (await services.get(PasswordsService).issueLink(context, id)));
  });
}

export function endSessions(email: string): Promise<void> {
  return withUser(email, async ({ services, context }, user) => {
    await services.get(UsersService).endSessions(context, user.id);
    say(`${user.email} is signed out everywhere.`);
  });
}

export function printToken(email: string, { name, days }: { name: string; days?: string }): Promise<void> {
  return withUser(email, async ({ services, context }, { id }) => {
    print(await services.get(TokensService).create(context, id, name, days === undefined ? null : Number(days)));
  });
}

export function revokeTokens(email: string, { name }: { name?: string }): Promise<void> {
  return withUser(email, async ({ services, context }, user) => {
    const tokens = services.get(TokensService);
    const all = await tokens.list(context, user.id);
    const chosen = all.filter((token) => name === undefined || nameKey(token.name) === nameKey(name));
    if (name !== undefined && chosen.length === 0)
      throw new NotFoundError(`${user.email} has no token ${quoted(name)}.`);
    for (const { id } of chosen) await tokens.revoke(context, user.id, id);
    say(`Revoked ${counted(chosen.length, 'token')}.`);
  });
}

export function removeUser(email: string): Promise<void> {
  return withUser(email, async ({ services, context }, user) => {
    await services.get(UsersService).remove(context, user.id);
    say(`Deleted ${user.email}.`);
  });
}

function withUser(email: string, work: (application: Application, user: User) => Promise<void>): Promise<void> {
  return withApplication(async (application) =>
    work(application, await application.services.get(UsersService).withEmail(application.context, email)),
  );
}
