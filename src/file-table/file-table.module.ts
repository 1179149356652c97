import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { FileTableEntity } from './file-table.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([FileTableEntity])] })
export class FileTableModule {}
