import { Module } from '@nestjs/common';
import { ManagedFilesModule } from '../managed-files/managed-files.module.js';
import { ModelModule } from '../model/model.module.js';
import { RetentionService } from './retention.service.js';

@Module({ imports: [ModelModule, ManagedFilesModule], providers: [RetentionService], exports: [RetentionService] })
export class RetentionModule {}
