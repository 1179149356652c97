import { Inject, Injectable } from '@nestjs/common';
import type { Request } from 'express';
import type { Configuration, TokenEndpointResponse, TokenEndpointResponseHelpers } from 'openid-client';
import type passport from 'passport';
import type { Actor } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { SETTINGS, type OpenIdSettings, type Settings } from '../platform/settings.js';
import { sql } from '../platform/sql.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { addressOf } from './authentication.js';
import { actorWhere } from './grants.js';
import { SignInService, STRANGER } from './sign-in.service.js';
import { emailKey } from './user-fields.js';

const TIMEOUT_SECONDS = 10;

/** Sign-in through OpenID Connect, into accounts that an administrator has made. */
@Injectable()
export class OpenIdProvider {
  private discovered: Configuration | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly db: Database,
    private readonly signIns: SignInService,
  ) {}

  get isSetUp(): boolean {
    return this.settings.openId !== undefined;
  }

  /** The provider is asked about itself on first need, so that Millrace starts while it is away. */
  async strategy(request: Request): Promise<passport.Strategy> {
    const { openId } = this.settings;
    if (!openId) throw new NotFoundError('Single sign-on is not set up.');
    const { Strategy } = await import('openid-client/passport');
    const config = (this.discovered ??= await discover(openId));
    const { url } = await this.db.row<{ url: string | null }>(sql`select system_url as url from millrace.system`);
    // The provider takes only the address that is registered with it, so a forged Host gains nothing.
    const callbackURL = `${url ?? `${request.protocol}://${request.host}`}/sign-in/provider/back`;
    return new Strategy({ config, callbackURL, scope: 'openid email', sessionKey: 'provider' }, (tokens, done) => {
      this.actorOf(config, tokens, request).then((actor) => void done(null, actor), done);
    });
  }

  /** The address finds the account once. From then on the provider's own id does, since addresses are reused. */
  private async actorOf(
    config: Configuration,
    tokens: TokenEndpointResponse & TokenEndpointResponseHelpers,
    request: Request,
  ): Promise<Actor> {
    const claims = tokens.claims();
    if (!claims) throw new UserError('The provider did not say who you are.');
    const subject = JSON.stringify([claims.iss, claims.sub]);
    const known = await actorWhere(this.db, sql`provider_subject = ${subject}::text`);
    if (known) return known;
    const { fetchUserInfo } = await import('openid-client');
    const { email, email_verified } = claims.email
      ? claims
      : await fetchUserInfo(config, tokens.access_token, claims.sub);
    const refuse = async (message: string): Promise<never> => {
      await this.signIns.record(STRANGER, `Failed to sign in through the provider from ${addressOf(request)}`, null);
      throw new UserError(message);
    };
    if (typeof email !== 'string' || (email_verified ?? this.settings.openId?.trustsEmail) !== true)
      return refuse('The provider has not verified your email address.');
    await this.db.execute(sql`
      update millrace.user_account set provider_subject = ${subject}
      where email_key = ${emailKey(email)} and enabled and provider_subject is null
        and not exists (select from millrace.user_account where provider_subject = ${subject})`);
    const actor = await actorWhere(this.db, sql`provider_subject = ${subject}::text`);
    return actor ?? refuse(`Millrace has no account for you as ${quoted(email)}. Ask an administrator for one.`);
  }
}

async function discover({ issuer, clientId, clientSecret }: OpenIdSettings): Promise<Configuration> {
  const client = await import('openid-client');
  // The settings allow http on this machine alone.
  const execute = issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [];
  // Basic is the one way of sending a secret that the standard requires every provider to take.
  const authentication = clientSecret ? client.ClientSecretBasic(clientSecret) : client.None();
  return client.discovery(issuer, clientId, undefined, authentication, { execute, timeout: TIMEOUT_SECONDS });
}
