import { Injectable } from '@nestjs/common';
import type { Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import { requirePrivilege, type Context } from '../platform/context.js';
import type { Secret } from '../platform/secrets/secret.js';
import { SecretsService } from '../platform/secrets/secrets.service.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { secretSlot } from '../property-tab/kinds/secret.js';
import type { DatabaseSession } from './database/session.js';
import { withSession } from './database/with-session.js';
import { DATASOURCE, DATASOURCE_TYPES } from './datasource.declaration.js';
import { missingFrom, type Datasource } from './datasource.type.js';
import { HttpClient } from './http/http-client.js';

const TEST_SECONDS = 20;

const REFUSED_CREDENTIALS = [401, 403];

/** The only way from a datasource to its server. Whoever may set off a run may use what a Designer has chosen for it. */
@Injectable()
export class DatasourcesService {
  constructor(
    private readonly model: ModelService,
    private readonly secrets: SecretsService,
  ) {}

  async withDatabase<T>(
    context: Context,
    datasource: Datasource,
    signal: AbortSignal | undefined,
    work: (session: DatabaseSession) => Promise<T>,
  ): Promise<T> {
    const { name, type, host, port, database, userName, tls, certificate, timeZone, timeoutSeconds } = datasource;
    if (type === 'http') throw new UserError(`${name} is not a database.`);
    if (host === null || database === null || userName === null) throw incomplete(datasource);
    const server = { dialect: type, host, port: port ?? DATASOURCE_TYPES[type].port, tls, certificate };
    const login = { database, userName, password: await this.password(context, datasource) };
    return withSession({ name, ...server, ...login, timeZone, timeoutSeconds }, signal, work);
  }

  async http(context: Context, { system }: Pick<Definitions, 'system'>, datasource: Datasource): Promise<HttpClient> {
    const { name, type, baseUrl, userName, authentication } = datasource;
    if (type !== 'http') throw new UserError(`${name} is not an HTTP datasource.`);
    if (baseUrl === null) throw incomplete(datasource);
    const password = await this.password(context, datasource);
    return new HttpClient({ name, baseUrl, userName, password, authentication, allowedHosts: system.allowedHosts });
  }

  /** Says what answered, or throws why nothing did. */
  async test(context: Context, id: number): Promise<string> {
    requirePrivilege(context, 'administer');
    const model = await this.model.current(context);
    const datasource = model.datasources.get(id);
    if (!datasource) throw new NotFoundError('There is no such datasource. It may have been deleted.');
    if (datasource.type !== 'http') {
      const impatient = { ...datasource, timeoutSeconds: Math.min(datasource.timeoutSeconds, TEST_SECONDS) };
      return `Connected to ${await this.withDatabase(context, impatient, undefined, (session) => session.version())}.`;
    }
    const client = await this.http(context, model, datasource);
    const reply = await client.send({ method: 'GET', url: [] }, { timeoutSeconds: TEST_SECONDS, retries: 0 });
    await reply.text(0);
    if (REFUSED_CREDENTIALS.includes(reply.status))
      throw new UserError(
        `${datasource.name}: The server was reached, but refused access, with status ${reply.status}.`,
      );
    return `Connected. The Base URL answered with status ${reply.status}.`;
  }

  private password(context: Context, datasource: Datasource): Promise<Secret | null> {
    requirePrivilege(context, 'edit');
    return this.secrets.open(context.db, secretSlot(DATASOURCE, datasource, 'password'));
  }
}

function incomplete(datasource: Datasource): UserError {
  const missing = missingFrom(datasource).map(({ message }) => message);
  return new UserError(`${datasource.name} is incomplete. ${missing.join(' ')}`);
}
