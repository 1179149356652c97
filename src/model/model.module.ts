import { Module } from '@nestjs/common';
import { ActionModule } from '../action/action.module.js';
import { AnalysisModelModule } from '../analysis-model/analysis-model.module.js';
import { ApplicationModule } from '../application/application.module.js';
import { CollectorEntitiesModule } from '../collector/collector-entities.module.js';
import { DatasourceEntityModule } from '../datasource/datasource-entity.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { ErdModule } from '../erd/erd.module.js';
import { ExporterEntitiesModule } from '../exporter/exporter-entities.module.js';
import { FileTableModule } from '../file-table/file-table.module.js';
import { FilterModule } from '../filter/filter.module.js';
import { MailAccountModule } from '../mail/mail-account.module.js';
import { PipeModule } from '../pipe/pipe.module.js';
import { SecretsModule } from '../platform/secrets/secrets.module.js';
import { RelationshipModule } from '../relationship/relationship.module.js';
import { SequenceModule } from '../sequence/sequence.module.js';
import { SortOrderModule } from '../sort-order/sort-order.module.js';
import { SystemModule } from '../system/system.module.js';
import { TableModule } from '../table/table.module.js';
import { TaskPlanEntityModule } from '../task-plan/task-plan-entity.module.js';
import { ViewModule } from '../view/view.module.js';
import { ModelService } from './model.service.js';
import { ObjectsService } from './objects.service.js';
import { SecretFieldsService } from './secret-fields.service.js';

@Module({
  imports: [
    EngineModule,
    SecretsModule,
    DatasourceEntityModule,
    ExporterEntitiesModule,
    ApplicationModule,
    TableModule,
    FileTableModule,
    CollectorEntitiesModule,
    PipeModule,
    SequenceModule,
    SystemModule,
    RelationshipModule,
    AnalysisModelModule,
    ErdModule,
    FilterModule,
    SortOrderModule,
    ViewModule,
    ActionModule,
    MailAccountModule,
    TaskPlanEntityModule,
  ],
  providers: [ModelService, SecretFieldsService, ObjectsService],
  exports: [ModelService, SecretFieldsService, ObjectsService],
})
export class ModelModule {}
