import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AccessModule } from './access.module.js';
import { Authentication } from './authentication.js';
import { AccessGuard } from './guard.js';
import { OpenIdProvider } from './open-id.js';
import { SetupController } from './setup.controller.js';
import { SignInController } from './sign-in.controller.js';

@Module({
  imports: [AccessModule],
  controllers: [SetupController, SignInController],
  providers: [Authentication, OpenIdProvider, { provide: APP_GUARD, useClass: AccessGuard }],
  exports: [Authentication],
})
export class AccessWebModule {}
