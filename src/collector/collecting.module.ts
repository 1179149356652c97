import { Module } from '@nestjs/common';
import { CollectorsService } from './collectors.service.js';

@Module({ providers: [CollectorsService], exports: [CollectorsService] })
export class CollectingModule {}
