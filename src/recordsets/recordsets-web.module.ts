import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RecordsetsController } from './recordsets.controller.js';
import { RestoreController } from './restore.controller.js';
import { RetentionController } from './retention.controller.js';
import { RollbackController } from './rollback.controller.js';
import { TransferController } from './transfer.controller.js';

@Module({
  imports: [ModelModule],
  controllers: [RecordsetsController, RollbackController, RestoreController, TransferController, RetentionController],
})
export class RecordsetsWebModule {}
