import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { SortOrderEntity } from './sort-order.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([SortOrderEntity])] })
export class SortOrderModule {}
