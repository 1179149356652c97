import { Module } from '@nestjs/common';
import { FilesModule } from '../files/files.module.js';
import { ManagedFilesModule } from '../managed-files/managed-files.module.js';
import { ModelModule } from '../model/model.module.js';
import { SecretsModule } from '../platform/secrets/secrets.module.js';
import { AttachmentsService } from './attachments.service.js';
import { InboxService } from './inbox.service.js';
import { MailService } from './mail.service.js';
import { OutboxService } from './outbox.service.js';

@Module({
  imports: [ModelModule, SecretsModule, FilesModule, ManagedFilesModule],
  providers: [MailService, OutboxService, InboxService, AttachmentsService],
  exports: [MailService, OutboxService, InboxService],
})
export class MailModule {}
