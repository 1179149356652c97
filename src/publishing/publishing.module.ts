import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { PublishingService } from './publishing.service.js';

@Module({ imports: [ModelModule], providers: [PublishingService], exports: [PublishingService] })
export class PublishingModule {}
