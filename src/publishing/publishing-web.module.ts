import { Module } from '@nestjs/common';
import { PublishingController } from './publishing.controller.js';
import { PublishingModule } from './publishing.module.js';

@Module({ imports: [PublishingModule], controllers: [PublishingController] })
export class PublishingWebModule {}
