import { Module } from '@nestjs/common';
import { ManagedFilesService } from './managed-files.service.js';

@Module({ providers: [ManagedFilesService], exports: [ManagedFilesService] })
export class ManagedFilesModule {}
