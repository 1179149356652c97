import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ModelFileService } from './model-file.service.js';

@Module({ imports: [ModelModule], providers: [ModelFileService], exports: [ModelFileService] })
export class ModelFileModule {}
