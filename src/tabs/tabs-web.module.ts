import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { DeletionController } from './deletion.controller.js';
import { TabsController } from './tabs.controller.js';
import { TabsService } from './tabs.service.js';

@Module({ imports: [ModelModule], controllers: [DeletionController, TabsController], providers: [TabsService] })
export class TabsWebModule {}
