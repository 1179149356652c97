import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RunController } from './run.controller.js';
import { RunModule } from './run.module.js';
import { UnmatchedController } from './unmatched.controller.js';

@Module({ imports: [ModelModule, RunModule], controllers: [RunController, UnmatchedController] })
export class RunWebModule {}
