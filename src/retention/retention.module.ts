import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RetentionService } from './retention.service.js';

@Module({ imports: [ModelModule], providers: [RetentionService], exports: [RetentionService] })
export class RetentionModule {}
