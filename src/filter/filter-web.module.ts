import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { FilterCountController } from './filter-count.controller.js';
import { FilterCountService } from './filter-count.service.js';

@Module({ imports: [ModelModule], providers: [FilterCountService], controllers: [FilterCountController] })
export class FilterWebModule {}
