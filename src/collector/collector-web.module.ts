import { Module } from '@nestjs/common';
import { ManagedFilesController } from '../managed-files/managed-files.controller.js';
import { ManagedFilesModule } from '../managed-files/managed-files.module.js';
import { ModelModule } from '../model/model.module.js';
import { CollectingModule } from './collecting.module.js';
import { LedgerController } from './ledger/ledger.controller.js';
import { CollectorPreviewController } from './preview/preview.controller.js';

@Module({
  imports: [ModelModule, CollectingModule, ManagedFilesModule],
  controllers: [CollectorPreviewController, LedgerController, ManagedFilesController],
})
export class CollectorWebModule {}
