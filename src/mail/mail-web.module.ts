import { Module } from '@nestjs/common';
import { MailAccountController } from './mail-account.controller.js';
import { MailModule } from './mail.module.js';

@Module({ imports: [MailModule], controllers: [MailAccountController] })
export class MailWebModule {}
