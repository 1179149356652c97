import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { CopyService } from './copy.service.js';
import { ModelFileService } from './model-file.service.js';

@Module({
  imports: [ModelModule],
  providers: [CopyService, ModelFileService],
  exports: [CopyService, ModelFileService],
})
export class ModelFileModule {}
