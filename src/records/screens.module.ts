import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ScreenParts } from './screen-parts.js';
import { ScreensService } from './screens.service.js';

@Module({ imports: [ModelModule], providers: [ScreensService, ScreenParts], exports: [ScreensService, ScreenParts] })
export class ScreensModule {}
