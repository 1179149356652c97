import { Module } from '@nestjs/common';
import { CollectingModule } from '../collector/collecting.module.js';
import { ExportingModule } from '../exporter/exporting.module.js';
import { ModelModule } from '../model/model.module.js';
import { RunsService } from './runs.service.js';

@Module({ imports: [ModelModule, CollectingModule, ExportingModule], providers: [RunsService], exports: [RunsService] })
export class RunModule {}
