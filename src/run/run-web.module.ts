import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RunController } from './run.controller.js';
import { RunModule } from './run.module.js';

@Module({ imports: [ModelModule, RunModule], controllers: [RunController] })
export class RunWebModule {}
