import { Injectable } from '@nestjs/common';
import { PRIVILEGES, requirePrivilege, type Context, type Privilege } from '../platform/context.js';
import type { Database } from '../platform/database/database.js';
import { LOCK_SPACE } from '../platform/database/locks.js';
import { findNamed } from '../platform/names.js';
import { identifier, join, sql } from '../platform/sql.js';
import { UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { changeAccounts, relink } from './account-change.js';
import { isReadyMade } from './roles.js';
import { nameProblem, requireValid } from './user-fields.js';

export interface Group {
  readonly id: number;
  readonly name: string;
  readonly roleIds: readonly number[];
  readonly userIds: readonly number[];
}

export interface Role {
  readonly id: number;
  readonly name: string;
  readonly privileges: readonly Privilege[];
}

type Subject = 'group' | 'role';

const TABLES = { group: identifier('millrace', 'user_group'), role: identifier('millrace', 'role') };

/** Groups, and the roles that they hold. The ready-made ones keep their names and their meaning. */
@Injectable()
export class GroupsService {
  groups(context: Context): Promise<Group[]> {
    requirePrivilege(context, 'administer');
    return context.db.rows<Group>(sql`
      select id, name, array(select role_id from millrace.group_role where group_id = own.id) as "roleIds",
        array(select user_id from millrace.group_member where group_id = own.id) as "userIds"
      from millrace.user_group own order by id`);
  }

  roles(context: Context): Promise<Role[]> {
    requirePrivilege(context, 'administer');
    return context.db.rows<Role>(sql`
      select id, name, array(select privilege from millrace.role_privilege where role_id = own.id) as privileges
      from millrace.role own order by id`);
  }

  saveGroup(context: Context, id: number | null, group: Omit<Group, 'id'>, stamp?: string): Promise<number> {
    return changeAccounts(context, { subject: 'group', id, stamp }, async (db) => {
      const isFixed = await isFixedIn(db, 'group', id);
      const saved = isFixed && id !== null ? id : await saveName(db, 'group', id, group.name);
      await tellModel(db);
      if (!isFixed) await relink(db, 'group_role', ['group_id', saved], ['role_id', group.roleIds]);
      await relink(db, 'group_member', ['group_id', saved], ['user_id', group.userIds]);
      return saved;
    });
  }

  saveRole(context: Context, id: number | null, role: Omit<Role, 'id'>, stamp?: string): Promise<number> {
    return changeAccounts(context, { subject: 'role', id, stamp }, async (db) => {
      if (await isFixedIn(db, 'role', id)) throw new UserError('A ready-made role cannot be changed. Make a new one.');
      const privileges = Object.keys(PRIVILEGES).filter((each) => role.privileges.includes(each as Privilege));
      requireValid({ privileges: privileges.includes('view') ? null : `Every role needs to ${PRIVILEGES.view}.` });
      const saved = await saveName(db, 'role', id, role.name);
      await db.execute(sql`delete from millrace.role_privilege where role_id = ${saved}`);
      await db.execute(sql`insert into millrace.role_privilege select ${saved}, unnest(array[${join(privileges)}])`);
      return saved;
    });
  }

  async remove(context: Context, subject: Subject, id: number): Promise<void> {
    await changeAccounts(context, { subject, id }, async (db) => {
      if (await isFixedIn(db, subject, id)) throw new UserError(`A ready-made ${subject} cannot be deleted.`);
      if (subject === 'group') await requireUnused(db, id);
      await db.execute(sql`delete from ${TABLES[subject]} where id = ${id}`);
      return id;
    });
  }
}

/** The model holds the groups' names. Its lock keeps anyone from choosing a group that is about to go. */
async function tellModel(db: Database): Promise<void> {
  await db.execute(sql`select pg_advisory_xact_lock(${LOCK_SPACE.model}, 0)`);
  await db.execute(sql`update millrace.model set revision = nextval('millrace.revision')`);
}

async function requireUnused(db: Database, groupId: number): Promise<void> {
  await tellModel(db);
  const users = await db.rows<{ name: string }>(sql`
    select distinct unnest(set_by) as name from millrace.restriction
    where not is_deleted and ${groupId} = any (group_ids) order by 1`);
  const names = users.map(({ name }) => name);
  if (names.length > 0)
    throw new UserError('The group cannot be deleted while the Access Permissions of these name it:', names);
}

async function isFixedIn(db: Database, subject: Subject, id: number | null): Promise<boolean> {
  const [saved] = await db.rows<{ name: string }>(sql`select name from ${TABLES[subject]} where id = ${id}`);
  return saved !== undefined && isReadyMade(subject, saved.name);
}

async function saveName(db: Database, subject: Subject, id: number | null, typed: string): Promise<number> {
  const name = typed.trim();
  const others = await db.rows<{ name: string }>(
    sql`select name from ${TABLES[subject]} where id is distinct from ${id}`,
  );
  const taken = findNamed(others, name) ? `Another ${subject} is already named ${quoted(name)}.` : null;
  requireValid({ name: name === '' ? 'Enter a name.' : (nameProblem('name', name) ?? taken) });
  const saved = await db.row<{ id: number }>(sql`
    insert into ${TABLES[subject]} (id, name) values (${id ?? sql`default`}, ${name})
    on conflict (id) do update set name = excluded.name returning id`);
  return saved.id;
}
