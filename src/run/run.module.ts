import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RunsService } from './runs.service.js';

@Module({ imports: [ModelModule], providers: [RunsService], exports: [RunsService] })
export class RunModule {}
