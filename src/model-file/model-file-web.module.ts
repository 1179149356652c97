import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ModelFileController } from './model-file.controller.js';
import { ModelFileModule } from './model-file.module.js';
import { PlansService } from './plans.service.js';

@Module({ imports: [ModelModule, ModelFileModule], providers: [PlansService], controllers: [ModelFileController] })
export class ModelFileWebModule {}
