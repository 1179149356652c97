import { Module } from '@nestjs/common';
import { ChangesWebModule } from '../changes/changes-web.module.js';
import { ModelModule } from '../model/model.module.js';
import { ScreensModule } from '../records/screens.module.js';
import { DisplaysService } from './displays/displays.service.js';
import { SaveViewController } from './save-view.controller.js';
import { SaveViewService } from './save-view.service.js';
import { SelectionController } from './selection.controller.js';
import { SelectionService } from './selection.service.js';

@Module({
  imports: [ModelModule, ScreensModule, ChangesWebModule],
  providers: [DisplaysService, SaveViewService, SelectionService],
  controllers: [SaveViewController, SelectionController],
})
export class ViewWebModule {}
