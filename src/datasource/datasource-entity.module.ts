import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DatasourceEntity } from './datasource.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([DatasourceEntity])] })
export class DatasourceEntityModule {}
