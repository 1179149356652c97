import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { formField, queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { Authentication } from './authentication.js';
import { Public } from './guard.js';
import { safeReturnTo } from './return-to.js';
import { SetupService } from './setup.service.js';
import { ThrottledError } from './throttle.js';

@Controller()
export class SignInController {
  constructor(
    private readonly authentication: Authentication,
    private readonly setup: SetupService,
    private readonly views: Views,
  ) {}

  @Get('sign-in')
  @Public()
  async show(@Req() request: Request, @Res() response: Response): Promise<void> {
    const returnTo = safeReturnTo(queryField(request, 'returnTo'));
    if (request.user) response.redirect(303, returnTo);
    else response.send(await this.form(request, { returnTo }));
  }

  @Post('sign-in')
  @Public()
  async signIn(@Req() request: Request, @Res() response: Response): Promise<void> {
    const returnTo = safeReturnTo(formField(request, 'returnTo'));
    const refuse = async (status: number, error: string): Promise<void> => {
      response.status(status).send(await this.form(request, { returnTo, error, email: formField(request, 'email') }));
    };
    try {
      const actor = await this.authentication.verify(request, response);
      if (!actor) return await refuse(422, 'The email address or the password is wrong.');
      await this.authentication.signIn(request, actor);
      response.redirect(303, returnTo);
    } catch (error) {
      if (!(error instanceof ThrottledError)) throw error;
      response.set('Retry-After', String(error.seconds));
      await refuse(429, error.message);
    }
  }

  /** Public, so that a user who holds no privilege can still leave. */
  @Post('sign-out')
  @Public()
  async signOut(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.authentication.signOut(request);
    response.redirect(303, '/sign-in');
  }

  private async form(request: Request, data: object): Promise<string> {
    const needsSetup = !(await this.setup.hasAdministrator());
    return this.views.card(request, 'access/sign-in', { title: 'Sign in', needsSetup, ...data });
  }
}
