import { Module } from '@nestjs/common';
import { FilesModule } from '../files/files.module.js';
import { ModelModule } from '../model/model.module.js';
import { RunModule } from '../run/run.module.js';
import { TaskPlanModule } from '../task-plan/task-plan.module.js';
import { ActionsService } from './actions.service.js';

@Module({
  imports: [ModelModule, FilesModule, RunModule, TaskPlanModule],
  providers: [ActionsService],
  exports: [ActionsService],
})
export class ActionsModule {}
