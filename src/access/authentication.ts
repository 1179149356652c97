import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import passport from 'passport';
import { Strategy as LocalStrategy } from 'passport-local';
import type { Actor } from '../platform/context.js';
import { csrfToken } from '../platform/web/csrf.js';
import { formField } from '../platform/web/fields.js';
import { SignInService, type SessionKey } from './sign-in.service.js';

/** Passport, with a session that holds only which user it is, so that a change of role applies at once. */
@Injectable()
export class Authentication {
  private readonly passport = new passport.Passport();

  constructor(private readonly signIns: SignInService) {
    this.passport.serializeUser((actor, done) => void signIns.begin(actor).then((key) => done(null, key), done));
    this.passport.deserializeUser(
      (key: SessionKey, done) => void signIns.actorOf(key).then((actor) => done(null, actor), done),
    );
    this.passport.use(
      // The strategy's own values may come from the query string, or be lists.
      new LocalStrategy({ usernameField: 'email', passReqToCallback: true }, (request, _email, _password, done) => {
        signIns
          .verify(formField(request, 'email'), formField(request, 'password'), addressOf(request))
          .then((actor) => done(null, actor ?? false), done);
      }),
    );
  }

  middleware(): RequestHandler {
    return this.passport.session() as RequestHandler;
  }

  /** The user whom the request names, if any: by default, with a posted email address and password. */
  verify(request: Request, response: Response, strategy: passport.Strategy | 'local' = 'local'): Promise<Actor | null> {
    return new Promise((resolve, reject) => {
      const settle = (error: Error | null, actor?: Actor | false): void =>
        error ? reject(error) : resolve(actor || null);
      void (this.passport.authenticate(strategy, settle) as RequestHandler)(request, response, reject);
      // A strategy that sends the browser elsewhere settles nothing.
      response.once('close', () => resolve(null));
    });
  }

  /** Passport replaces the session, so an id or token from before is worthless. */
  async signIn(request: Request, actor: Actor): Promise<void> {
    await this.signIns.record(actor, `Signed in from ${addressOf(request)}`);
    await this.renew(request, actor);
  }

  /** Also for the one session that is to outlive the ending of the user's others. */
  async renew(request: Request, actor: Actor): Promise<void> {
    await promisify<Actor>(request.logIn.bind(request))(actor);
    request.session.renewedAt = Date.now();
    csrfToken(request);
    // A browser follows the redirect as soon as it has the headers, which is before the usual save ends.
    await promisify(request.session.save.bind(request.session))();
  }

  async signOut(request: Request): Promise<void> {
    const actor = request.user;
    await promisify(request.session.destroy.bind(request.session))();
    if (actor) await this.signIns.record(actor, 'Signed out');
  }
}

export function addressOf(request: Request): string {
  return request.ip ?? 'an unknown address';
}
