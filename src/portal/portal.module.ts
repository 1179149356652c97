import { Module, type DynamicModule } from '@nestjs/common';
import { AccessWebModule } from '../access/access-web.module.js';
import { AccountsWebModule } from '../accounts/accounts-web.module.js';
import { ActionWebModule } from '../action/action-web.module.js';
import { ApiModule } from '../api/api.module.js';
import { ChangesWebModule } from '../changes/changes-web.module.js';
import { CollectorWebModule } from '../collector/collector-web.module.js';
import { CompareWebModule } from '../compare/compare-web.module.js';
import { CoreModule } from '../core.module.js';
import { DatasourceWebModule } from '../datasource/datasource-web.module.js';
import { ExporterWebModule } from '../exporter/exporter-web.module.js';
import { MailWebModule } from '../mail/mail-web.module.js';
import { MonitoringWebModule } from '../monitoring/monitoring-web.module.js';
import type { Settings } from '../platform/settings.js';
import { WebModule } from '../platform/web/web.module.js';
import { PublishingWebModule } from '../publishing/publishing-web.module.js';
import { TabsWebModule } from '../tabs/tabs-web.module.js';
import { ConsoleWebModule } from '../console/console-web.module.js';
import { DiagramWebModule } from '../diagram/diagram-web.module.js';
import { EditorWebModule } from '../editor/editor-web.module.js';
import { FilesWebModule } from '../files/files-web.module.js';
import { FilterWebModule } from '../filter/filter-web.module.js';
import { HelpWebModule } from '../help/help-web.module.js';
import { HomeWebModule } from '../home/home-web.module.js';
import { ImportWebModule } from '../import/import-web.module.js';
import { NewTableWebModule } from '../new-table/new-table-web.module.js';
import { ModelFileWebModule } from '../model-file/model-file-web.module.js';
import { PaletteWebModule } from '../palette/palette-web.module.js';
import { RecordsWebModule } from '../records/records-web.module.js';
import { RecordsetsWebModule } from '../recordsets/recordsets-web.module.js';
import { ReferenceWebModule } from '../reference/reference-web.module.js';
import { RelationshipWebModule } from '../relationship/relationship-web.module.js';
import { RepositoryWebModule } from '../repository/repository-web.module.js';
import { RunWebModule } from '../run/run-web.module.js';
import { TaskPlanWebModule } from '../task-plan/task-plan-web.module.js';
import { TraceWebModule } from '../trace/trace-web.module.js';
import { ViewWebModule } from '../view/view-web.module.js';

/** The services of `CoreModule`, with every area's routes. */
@Module({
  imports: [
    WebModule,
    AccessWebModule,
    AccountsWebModule,
    ActionWebModule,
    ChangesWebModule,
    CompareWebModule,
    ConsoleWebModule,
    TaskPlanWebModule,
    MailWebModule,
    MonitoringWebModule,
    EditorWebModule,
    FilesWebModule,
    HelpWebModule,
    HomeWebModule,
    ImportWebModule,
    CollectorWebModule,
    NewTableWebModule,
    ModelFileWebModule,
    PaletteWebModule,
    PublishingWebModule,
    RecordsWebModule,
    RecordsetsWebModule,
    ReferenceWebModule,
    RelationshipWebModule,
    DiagramWebModule,
    RepositoryWebModule,
    RunWebModule,
    DatasourceWebModule,
    ExporterWebModule,
    TabsWebModule,
    FilterWebModule,
    TraceWebModule,
    ViewWebModule,
    ApiModule,
  ],
})
export class PortalModule {
  static forRoot(settings: Settings, databaseUrl: string): DynamicModule {
    return { module: PortalModule, imports: [CoreModule.forRoot(settings, databaseUrl)] };
  }
}
