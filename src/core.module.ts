import { Module, type DynamicModule } from '@nestjs/common';
import { AccessModule } from './access/access.module.js';
import { ActionsModule } from './action/actions.module.js';
import { ChangesModule } from './changes/changes.module.js';
import { DemoModule } from './demo/demo.module.js';
import { FilesModule } from './files/files.module.js';
import { ImportModule } from './import/import.module.js';
import { ModelFileModule } from './model-file/model-file.module.js';
import { AuditModule } from './platform/audit/audit.module.js';
import { DatabaseModule } from './platform/database/database.module.js';
import type { BeforeUpgrade } from './platform/database/migrate.js';
import { SETTINGS, type Settings } from './platform/settings.js';
import { PublishingModule } from './publishing/publishing.module.js';
import { RetentionModule } from './retention/retention.module.js';
import { RunModule } from './run/run.module.js';
import { TaskPlanModule } from './task-plan/task-plan.module.js';
import { TraceModule } from './trace/trace.module.js';
import { WorkerModule } from './worker/worker.module.js';

/** Every service, and nothing of the web: the command line, the worker and the portal all stand on it. */
@Module({})
export class CoreModule {
  static forRoot(settings: Settings, databaseUrl: string): DynamicModule {
    const backUp: BeforeUpgrade = async (db) =>
      (await import('./backup/make-backup.js')).backUpBeforeUpgrade({ settings, databaseUrl, db });
    return {
      module: CoreModule,
      global: true,
      imports: [
        DatabaseModule.forRoot(databaseUrl, settings.databaseUrl ? undefined : backUp),
        AuditModule,
        AccessModule,
        ModelFileModule,
        ImportModule,
        RunModule,
        PublishingModule,
        RetentionModule,
        ChangesModule,
        FilesModule,
        WorkerModule,
        TaskPlanModule,
        ActionsModule,
        TraceModule,
        DemoModule,
      ],
      providers: [{ provide: SETTINGS, useValue: settings }],
      exports: [SETTINGS],
    };
  }
}
