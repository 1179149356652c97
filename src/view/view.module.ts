import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ViewEntity } from './view.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([ViewEntity])] })
export class ViewModule {}
