import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { Request, RequestHandler, Response } from 'express';
import passport from 'passport';
import { Strategy as LocalStrategy } from 'passport-local';
import type { Actor } from '../platform/context.js';
import { csrfToken } from '../platform/web/csrf.js';
import { formField } from '../platform/web/fields.js';
import { SignInService } from './sign-in.service.js';
import { UsersService } from './users.service.js';

/** Passport, with a session that holds only the user's id, so that a change of role applies at once. */
@Injectable()
export class Authentication {
  private readonly passport = new passport.Passport();

  constructor(
    users: UsersService,
    private readonly signIns: SignInService,
  ) {
    this.passport.serializeUser((actor, done) => done(null, actor.id));
    this.passport.deserializeUser((id: number, done) => void users.actor(id).then((actor) => done(null, actor), done));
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

  /** The user whom the posted email address and password name, if any. */
  verify(request: Request, response: Response): Promise<Actor | null> {
    return new Promise((resolve, reject) => {
      const settle = (error: Error | null, actor?: Actor | false): void =>
        error ? reject(error) : resolve(actor || null);
      void (this.passport.authenticate('local', settle) as RequestHandler)(request, response, reject);
    });
  }

  /** Passport replaces the session, so an id or token from before is worthless. */
  async signIn(request: Request, actor: Actor): Promise<void> {
    await this.signIns.record(actor, `Signed in from ${addressOf(request)}`);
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

function addressOf(request: Request): string {
  return request.ip ?? 'an unknown address';
}
