import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AccessModule } from './access.module.js';
import { Authentication } from './authentication.js';
import { AccessGuard } from './guard.js';
import { SetupController } from './setup.controller.js';
import { SignInController } from './sign-in.controller.js';
import { SignInService } from './sign-in.service.js';

@Module({
  imports: [AccessModule],
  controllers: [SetupController, SignInController],
  providers: [Authentication, SignInService, { provide: APP_GUARD, useClass: AccessGuard }],
})
export class AccessWebModule {}
