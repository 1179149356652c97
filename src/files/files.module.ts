import { Module } from '@nestjs/common';
import { ChangesModule } from '../changes/changes.module.js';
import { ModelModule } from '../model/model.module.js';
import { Database } from '../platform/database/database.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { FilesService } from './files.service.js';
import { requireOwnStore } from './own-store.js';
import { UploadingService } from './uploading.service.js';

/** Nothing starts with the wrong store. */
const storeCheck = {
  provide: requireOwnStore,
  inject: [Database, SETTINGS],
  useFactory: (db: Database, settings: Settings): Promise<void> =>
    requireOwnStore(db, settings).catch(async (error: unknown) => {
      // Nest closes nothing after a failed start, and the command would wait for its idle connections.
      await db.manager.dataSource.destroy();
      throw error;
    }),
};

@Module({
  imports: [ModelModule, ChangesModule],
  providers: [storeCheck, FilesService, UploadingService],
  exports: [FilesService, UploadingService],
})
export class FilesModule {}
