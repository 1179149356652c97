import { Module } from '@nestjs/common';
import { DatasourceModule } from '../datasource/datasource.module.js';
import { FilesModule } from '../files/files.module.js';
import { MailModule } from '../mail/mail.module.js';
import { ModelModule } from '../model/model.module.js';
import { ExportersService } from './exporters.service.js';
import { ExportsService } from './exports.service.js';
import { FileSender } from './file/file-sender.service.js';

@Module({
  imports: [ModelModule, DatasourceModule, FilesModule, MailModule],
  providers: [ExportersService, ExportsService, FileSender],
  exports: [ExportersService, ExportsService],
})
export class ExportingModule {}
