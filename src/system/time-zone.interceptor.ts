import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { Request } from 'express';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';
import { Views } from '../platform/web/views.js';

/** Templates cannot wait for the database, and another process may have changed the zone. */
@Injectable()
export class TimeZoneInterceptor implements NestInterceptor {
  constructor(
    private readonly db: Database,
    private readonly views: Views,
  ) {}

  async intercept(execution: ExecutionContext, next: CallHandler): Promise<ReturnType<CallHandler['handle']>> {
    const request = execution.switchToHttp().getRequest<Request>();
    // The API has no session, and draws no template.
    if (request.user && request.session) {
      const { zone } = await this.db.row<{ zone: string }>(sql`select time_zone as zone from millrace.system`);
      this.views.timeZone = zone;
    }
    return next.handle();
  }
}
