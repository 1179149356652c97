import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DatabaseCollectorEntity } from './database/database-collector.entity.js';
import { FileCollectorEntity } from './file/file-collector.entity.js';
import { HttpCollectorEntity } from './http/http-collector.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([FileCollectorEntity, DatabaseCollectorEntity, HttpCollectorEntity])] })
export class CollectorEntitiesModule {}
