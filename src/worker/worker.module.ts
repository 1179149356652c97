import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { ImportModule } from '../import/import.module.js';
import { ModelModule } from '../model/model.module.js';
import { RunModule } from '../run/run.module.js';
import { JobsService } from './jobs.service.js';
import { WorkModule } from './work.js';

@Module({
  imports: [WorkModule, AccessModule, ModelModule, RunModule, ImportModule],
  providers: [JobsService],
  exports: [JobsService],
})
export class WorkerModule {}
