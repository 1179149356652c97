import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { DownloadController } from './download.controller.js';
import { GridController } from './grid.controller.js';
import { RecordsService } from './records.service.js';

@Module({
  imports: [ModelModule],
  providers: [RecordsService],
  controllers: [GridController, DownloadController],
})
export class RecordsWebModule {}
