import { Module } from '@nestjs/common';
import { TaskPlanController } from './task-plan.controller.js';
import { TaskPlanModule } from './task-plan.module.js';

@Module({ imports: [TaskPlanModule], controllers: [TaskPlanController] })
export class TaskPlanWebModule {}
