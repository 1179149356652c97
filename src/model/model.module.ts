import { Module } from '@nestjs/common';
import { EngineModule } from '../engine/engine.module.js';
import { PipeModule } from '../pipe/pipe.module.js';
import { TableModule } from '../table/table.module.js';
import { ModelService } from './model.service.js';

@Module({ imports: [EngineModule, TableModule, PipeModule], providers: [ModelService], exports: [ModelService] })
export class ModelModule {}
