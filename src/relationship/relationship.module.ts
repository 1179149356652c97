import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { RelationshipEntity } from './relationship.entity.js';

@Module({ imports: [TypeOrmModule.forFeature([RelationshipEntity])] })
export class RelationshipModule {}
