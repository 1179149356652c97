import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ImportsService } from './imports.service.js';

@Module({ imports: [ModelModule], providers: [ImportsService], exports: [ImportsService] })
export class ImportModule {}
