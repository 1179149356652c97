import { Module } from '@nestjs/common';
import { GroupsService } from './groups.service.js';
import { PasswordsService } from './passwords.service.js';
import { SetupService } from './setup.service.js';
import { SignInService } from './sign-in.service.js';
import { TokensService } from './tokens.service.js';
import { UsersService } from './users.service.js';

const SERVICES = [GroupsService, PasswordsService, SetupService, SignInService, TokensService, UsersService];

@Module({ providers: SERVICES, exports: SERVICES })
export class AccessModule {}
