import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { SystemEntity } from './system.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([SystemEntity])] })
export class SystemModule {}
