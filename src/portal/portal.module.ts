import { Module, type DynamicModule } from '@nestjs/common';
import { AccessWebModule } from '../access/access-web.module.js';
import { CoreModule } from '../core.module.js';
import type { Settings } from '../platform/settings.js';
import { WebModule } from '../platform/web/web.module.js';
import { HealthController } from './health.controller.js';

/** The services of `CoreModule`, with every area's routes. */
@Module({ imports: [WebModule, AccessWebModule], controllers: [HealthController] })
export class PortalModule {
  static forRoot(settings: Settings, databaseUrl: string): DynamicModule {
    return { module: PortalModule, imports: [CoreModule.forRoot(settings, databaseUrl)] };
  }
}
