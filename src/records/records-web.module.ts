import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { DownloadController } from './download.controller.js';
import { FiguresController } from './figures.controller.js';
import { GridController } from './grid.controller.js';
import { RecordsService } from './records.service.js';
import { ScreensModule } from './screens.module.js';

@Module({
  imports: [ModelModule, ScreensModule],
  providers: [RecordsService],
  controllers: [GridController, FiguresController, DownloadController],
})
export class RecordsWebModule {}
