import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DatabaseExporterEntity } from './database/database-exporter.entity.js';
import { FileExporterEntity } from './file/file-exporter.entity.js';
import { HttpExporterEntity } from './http/http-exporter.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([FileExporterEntity, DatabaseExporterEntity, HttpExporterEntity])] })
export class ExporterEntitiesModule {}
