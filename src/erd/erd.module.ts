import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ErdEntity } from './erd.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([ErdEntity])] })
export class ErdModule {}
