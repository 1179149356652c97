import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { TraceService } from './trace.service.js';

@Module({ imports: [ModelModule], providers: [TraceService], exports: [TraceService] })
export class TraceModule {}
