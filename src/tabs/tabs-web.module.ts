import { Module } from '@nestjs/common';
import { AuditWebModule } from '../audit/audit-web.module.js';
import { ModelFileModule } from '../model-file/model-file.module.js';
import { ModelModule } from '../model/model.module.js';
import { ArrangingController } from './arranging.controller.js';
import { ArrangingService } from './arranging.service.js';
import { DeletionController } from './deletion.controller.js';
import { TabsController } from './tabs.controller.js';
import { TabsService } from './tabs.service.js';

@Module({
  imports: [ModelModule, ModelFileModule, AuditWebModule],
  controllers: [ArrangingController, DeletionController, TabsController],
  providers: [ArrangingService, TabsService],
})
export class TabsWebModule {}
