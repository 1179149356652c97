import 'reflect-metadata';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { GroupsService } from '../src/access/groups.service.js';
import { UsersService } from '../src/access/users.service.js';
import { CoreModule } from '../src/core.module.js';
import { CLI_ACTOR } from '../src/platform/context.js';
import { Database } from '../src/platform/database/database.js';
import { may } from '../src/platform/permissions.js';
import { readSettings } from '../src/platform/settings.js';
import type { Harness } from './harness.js';
import { report, typical } from './timing.js';

const TABLES = 500;
const GROUPS = 50;
/** More than any one request makes. */
const CHECKS = 100;
const SAMPLES = 1000;

/** What Access Permissions add to a request: they come with the query that finds its user, and are then looked up. */
export async function access({ millrace }: Harness): Promise<void> {
  const url = millrace.pool.options.connectionString ?? '';
  const settings = readSettings({ DATABASE_URL: url, MILLRACE_DATA_DIR: join(millrace.folder, 'data') });
  const services = await NestFactory.createApplicationContext(CoreModule.forRoot(settings, url), { logger: false });
  try {
    const [users, context] = [services.get(UsersService), { actor: CLI_ACTOR, db: services.get(Database) }];
    const id = await users.add(context, {
      email: 'outsider@example.com',
      firstName: 'Out',
      familyName: 'Sider',
      role: 'Viewer',
    });
    const check = async (): Promise<void> => {
      const actor = await users.actor(id);
      for (let each = 0; actor && each < CHECKS; each++) may(actor, 'run', each);
    };
    const open = await typical(check, SAMPLES);
    for (let each = 0; each < GROUPS; each++)
      await services.get(GroupsService).saveGroup(context, null, { name: `Team ${each}`, roleIds: [], userIds: [] });
    await millrace.apply(
      Array.from({ length: TABLES }, (_, each) => {
        const groups = [`Team ${each % GROUPS}`];
        return { name: `Restricted ${each}`, viewedBy: groups, changedBy: groups };
      }),
    );
    const restricted = await typical(check, SAMPLES);
    report({
      work: `Finding a request's user and checking access, with ${TABLES} tables restricted to ${GROUPS} other groups`,
      through: 'portal',
      milliseconds: restricted,
      target: { milliseconds: 1 },
      note: `${open.toFixed(2)} ms with none restricted`,
    });
  } finally {
    await services.close();
  }
}
