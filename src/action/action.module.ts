import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ActionRunEntity } from './action-run.entity.js';
import { ActionEntity } from './action.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([ActionEntity, ActionRunEntity])] })
export class ActionModule {}
