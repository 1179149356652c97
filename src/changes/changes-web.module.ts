import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ChangesController } from './changes.controller.js';
import { ChangesModule } from './changes.module.js';
import { NewRecordController } from './new-record.controller.js';
import { RecordController } from './record.controller.js';
import { RecordService } from './record.service.js';

@Module({
  imports: [ModelModule, ChangesModule],
  providers: [RecordService],
  exports: [RecordService],
  controllers: [ChangesController, NewRecordController, RecordController],
})
export class ChangesWebModule {}
