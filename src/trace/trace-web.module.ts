import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { TraceController } from './trace.controller.js';

@Module({ imports: [ModelModule], controllers: [TraceController] })
export class TraceWebModule {}
