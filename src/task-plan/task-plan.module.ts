import { Module } from '@nestjs/common';
import { MailModule } from '../mail/mail.module.js';
import { ModelModule } from '../model/model.module.js';
import { RetentionModule } from '../retention/retention.module.js';
import { RunModule } from '../run/run.module.js';
import { ConclusionService } from './conclusion.service.js';
import { TaskPlansService } from './task-plans.service.js';
import { TasksService } from './tasks.service.js';

@Module({
  imports: [ModelModule, MailModule, RetentionModule, RunModule],
  providers: [TaskPlansService, TasksService, ConclusionService],
  exports: [TaskPlansService],
})
export class TaskPlanModule {}
