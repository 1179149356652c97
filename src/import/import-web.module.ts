import { Module } from '@nestjs/common';
import { ConsoleWebModule } from '../console/console-web.module.js';
import { ModelModule } from '../model/model.module.js';
import { ImportCardsService } from './import-cards.service.js';
import { ImportController } from './import.controller.js';
import { ImportModule } from './import.module.js';
import { KeptFilesController } from './kept-files.controller.js';
import { PreviewsService } from './previews.service.js';
import { UploadsController } from './uploads.controller.js';
import { UploadsModule } from './uploads.module.js';

@Module({
  imports: [ModelModule, ImportModule, UploadsModule, ConsoleWebModule],
  controllers: [ImportController, UploadsController, KeptFilesController],
  providers: [PreviewsService, ImportCardsService],
})
export class ImportWebModule {}
