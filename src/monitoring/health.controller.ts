import { Controller, Get, Res } from '@nestjs/common';
import type { Response } from 'express';
import { Public } from '../access/guard.js';
import { Database } from '../platform/database/database.js';
import { isReachable } from './database-watch.js';

@Controller()
export class HealthController {
  constructor(private readonly db: Database) {}

  @Get('healthz')
  @Public()
  async check(@Res() response: Response): Promise<void> {
    const isReady = await isReachable(this.db);
    response
      .status(isReady ? 200 : 503)
      .type('text')
      .send(isReady ? 'ok' : 'The database is away.');
  }
}
