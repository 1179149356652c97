import { Controller, Get, Header } from '@nestjs/common';
import { Public } from '../access/guard.js';
import { Database } from '../platform/database/database.js';
import { sql } from '../platform/sql.js';

@Controller()
export class HealthController {
  constructor(private readonly db: Database) {}

  @Get('healthz')
  @Public()
  @Header('Content-Type', 'text/plain')
  async check(): Promise<string> {
    await this.db.execute(sql`select 1`);
    return 'ok';
  }
}
