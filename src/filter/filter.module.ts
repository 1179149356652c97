import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { FilterEntity } from './filter.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([FilterEntity])] })
export class FilterModule {}
