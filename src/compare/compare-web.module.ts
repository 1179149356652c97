import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { CompareController } from './compare.controller.js';

@Module({ imports: [ModelModule], controllers: [CompareController] })
export class CompareWebModule {}
