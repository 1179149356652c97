import { Module } from '@nestjs/common';
import { AnalysisModelModule } from '../analysis-model/analysis-model.module.js';
import { ApplicationModule } from '../application/application.module.js';
import { EngineModule } from '../engine/engine.module.js';
import { ErdModule } from '../erd/erd.module.js';
import { FileTableModule } from '../file-table/file-table.module.js';
import { FilterModule } from '../filter/filter.module.js';
import { PipeModule } from '../pipe/pipe.module.js';
import { RelationshipModule } from '../relationship/relationship.module.js';
import { SequenceModule } from '../sequence/sequence.module.js';
import { SortOrderModule } from '../sort-order/sort-order.module.js';
import { SystemModule } from '../system/system.module.js';
import { TableModule } from '../table/table.module.js';
import { ViewModule } from '../view/view.module.js';
import { ModelService } from './model.service.js';
import { ObjectsService } from './objects.service.js';

@Module({
  imports: [
    EngineModule,
    ApplicationModule,
    TableModule,
    FileTableModule,
    PipeModule,
    SequenceModule,
    SystemModule,
    RelationshipModule,
    AnalysisModelModule,
    ErdModule,
    FilterModule,
    SortOrderModule,
    ViewModule,
  ],
  providers: [ModelService, ObjectsService],
  exports: [ModelService, ObjectsService],
})
export class ModelModule {}
