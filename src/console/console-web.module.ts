import { Module } from '@nestjs/common';
import { UploadsModule } from '../import/uploads.module.js';
import { ModelModule } from '../model/model.module.js';
import { ActivitiesService } from './activities.service.js';
import { ConsoleController } from './console.controller.js';

@Module({
  imports: [ModelModule, UploadsModule],
  providers: [ActivitiesService],
  controllers: [ConsoleController],
  exports: [ActivitiesService],
})
export class ConsoleWebModule {}
