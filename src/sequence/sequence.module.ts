import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { SequenceEntity } from './sequence.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([SequenceEntity])] })
export class SequenceModule {}
