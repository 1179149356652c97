import { Module } from '@nestjs/common';
import { DatasourceModule } from '../datasource/datasource.module.js';
import { ManagedFilesModule } from '../managed-files/managed-files.module.js';
import { ModelModule } from '../model/model.module.js';
import { CollectorsService } from './collectors.service.js';
import { LedgerService } from './ledger/ledger.service.js';
import { CollectorPreviewsService } from './preview/collector-previews.service.js';

@Module({
  imports: [ModelModule, DatasourceModule, ManagedFilesModule],
  providers: [CollectorsService, CollectorPreviewsService, LedgerService],
  exports: [CollectorsService, CollectorPreviewsService, LedgerService],
})
export class CollectingModule {}
