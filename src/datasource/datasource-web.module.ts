import { Module } from '@nestjs/common';
import { DatasourceController } from './datasource.controller.js';
import { DatasourceModule } from './datasource.module.js';

@Module({ imports: [DatasourceModule], controllers: [DatasourceController] })
export class DatasourceWebModule {}
