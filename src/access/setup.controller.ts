import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { formField, queryField } from '../platform/web/fields.js';
import { Views } from '../platform/web/views.js';
import { Authentication } from './authentication.js';
import { Public } from './guard.js';
import { InvalidFieldsError, MIN_PASSWORD_LENGTH } from './user-fields.js';
import { SetupService } from './setup.service.js';
import { UsersService } from './users.service.js';

@Controller('setup')
export class SetupController {
  constructor(
    private readonly authentication: Authentication,
    private readonly setup: SetupService,
    private readonly users: UsersService,
    private readonly views: Views,
  ) {}

  @Get()
  @Public()
  async show(@Req() request: Request): Promise<string> {
    const token = queryField(request, 'token');
    await this.setup.checkLink(token);
    return this.form(request, { token });
  }

  @Post()
  @Public()
  async create(@Req() request: Request, @Res() response: Response): Promise<void> {
    const token = formField(request, 'token');
    const person = {
      firstName: formField(request, 'firstName'),
      familyName: formField(request, 'familyName'),
      email: formField(request, 'email'),
    };
    try {
      const id = await this.setup.createAdministrator(token, {
        ...person,
        password: formField(request, 'password'),
        repeatedPassword: formField(request, 'repeatedPassword'),
      });
      const actor = await this.users.actor(id);
      if (actor) await this.authentication.signIn(request, actor);
      response.redirect(303, '/');
    } catch (error) {
      if (!(error instanceof InvalidFieldsError)) throw error;
      response.status(422).send(this.form(request, { token, ...person, problems: error.problems }));
    }
  }

  private form(request: Request, data: object): string {
    return this.views.card(request, 'access/setup', { title: 'Set up', minimum: MIN_PASSWORD_LENGTH, ...data });
  }
}
