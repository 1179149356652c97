import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { RelatedController } from './related.controller.js';
import { RelatedService } from './related.service.js';

@Module({ imports: [ModelModule], providers: [RelatedService], controllers: [RelatedController] })
export class RelationshipWebModule {}
