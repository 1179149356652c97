import { Module } from '@nestjs/common';
import { ModelModule } from '../model/model.module.js';
import { ScreensModule } from '../records/screens.module.js';
import { ActionButtons } from './action-buttons.js';
import { ActionController } from './action.controller.js';
import { ActionsModule } from './actions.module.js';

@Module({
  imports: [ModelModule, ActionsModule, ScreensModule],
  providers: [ActionButtons],
  controllers: [ActionController],
})
export class ActionWebModule {}
