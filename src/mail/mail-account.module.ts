import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { MailAccountEntity } from './mail-account.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([MailAccountEntity])] })
export class MailAccountModule {}
