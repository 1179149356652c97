import { Module } from '@nestjs/common';
import { SetupService } from './setup.service.js';
import { UsersService } from './users.service.js';

@Module({ providers: [UsersService, SetupService], exports: [UsersService, SetupService] })
export class AccessModule {}
