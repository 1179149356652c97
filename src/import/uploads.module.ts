import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ImportModule } from './import.module.js';
import { UploadsService } from './uploads.service.js';

@Module({ imports: [ModelModule, ImportModule], providers: [UploadsService], exports: [UploadsService] })
export class UploadsModule {}
