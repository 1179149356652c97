import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AttributeEntity } from './attribute.entity.js';
import { TableEntity } from './table.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([TableEntity, AttributeEntity])] })
export class TableModule {}
