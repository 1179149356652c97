import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { TaskPlanEntity } from './task-plan.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([TaskPlanEntity])] })
export class TaskPlanEntityModule {}
