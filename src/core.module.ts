import { Module, type DynamicModule } from '@nestjs/common';
import { AuditModule } from './platform/audit/audit.module.js';
import { DatabaseModule } from './platform/database/database.module.js';
import { SETTINGS, type Settings } from './platform/settings.js';

/** Every service, and nothing of the web: the command line, the worker and the portal all stand on it. */
@Module({})
export class CoreModule {
  static forRoot(settings: Settings, databaseUrl: string): DynamicModule {
    return {
      module: CoreModule,
      global: true,
      imports: [DatabaseModule.forRoot(databaseUrl), AuditModule],
      providers: [{ provide: SETTINGS, useValue: settings }],
      exports: [SETTINGS],
    };
  }
}
