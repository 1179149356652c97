import { Module } from '@nestjs/common';
import { AuditWebModule } from '../audit/audit-web.module.js';
import { ModelModule } from '../model/model.module.js';
import { SystemWebModule } from '../system/system-web.module.js';
import { DeletionController } from './deletion.controller.js';
import { TabsController } from './tabs.controller.js';
import { TabsService } from './tabs.service.js';

@Module({
  imports: [ModelModule, AuditWebModule, SystemWebModule],
  controllers: [DeletionController, TabsController],
  providers: [TabsService],
})
export class TabsWebModule {}
