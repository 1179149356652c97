import { Module } from '@nestjs/common';
import { ImportModule } from '../import/import.module.js';
import { ModelFileModule } from '../model-file/model-file.module.js';
import { ModelModule } from '../model/model.module.js';
import { RunModule } from '../run/run.module.js';
import { DemoService } from './demo.service.js';

@Module({
  imports: [ModelModule, ModelFileModule, ImportModule, RunModule],
  providers: [DemoService],
  exports: [DemoService],
})
export class DemoModule {}
