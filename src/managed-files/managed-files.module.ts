import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ManagedFilesService } from './managed-files.service.js';

@Module({ imports: [ModelModule], providers: [ManagedFilesService], exports: [ManagedFilesService] })
export class ManagedFilesModule {}
