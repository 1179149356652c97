import { Module } from '@nestjs/common';
import { ChangesModule } from '../changes/changes.module.js';
import { ModelModule } from '../model/model.module.js';
import { Database } from '../platform/database/database.js';
import { SETTINGS } from '../platform/settings.js';
import { FilesService } from './files.service.js';
import { requireOwnStore } from './own-store.js';
import { UploadingService } from './uploading.service.js';

/** Nothing starts with the wrong store. */
const storeCheck = { provide: requireOwnStore, inject: [Database, SETTINGS], useFactory: requireOwnStore };

@Module({
  imports: [ModelModule, ChangesModule],
  providers: [storeCheck, FilesService, UploadingService],
  exports: [FilesService, UploadingService],
})
export class FilesModule {}
