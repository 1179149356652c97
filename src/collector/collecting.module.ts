import { Module } from '@nestjs/common';
import { DatasourceModule } from '../datasource/datasource.module.js';
import { CollectorsService } from './collectors.service.js';

@Module({ imports: [DatasourceModule], providers: [CollectorsService], exports: [CollectorsService] })
export class CollectingModule {}
