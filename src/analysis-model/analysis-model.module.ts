import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AnalysisModelEntity } from './analysis-model.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([AnalysisModelEntity])] })
export class AnalysisModelModule {}
