import { Module } from '@nestjs/common';
import { ChangesModule } from '../changes/changes.module.js';
import { ModelModule } from '../model/model.module.js';
import { FilesService } from './files.service.js';
import { UploadingService } from './uploading.service.js';

@Module({
  imports: [ModelModule, ChangesModule],
  providers: [FilesService, UploadingService],
  exports: [FilesService, UploadingService],
})
export class FilesModule {}
