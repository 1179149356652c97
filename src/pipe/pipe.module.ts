import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { PipeEntity } from './pipe.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([PipeEntity])] })
export class PipeModule {}
