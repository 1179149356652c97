import { createHash, timingSafeEqual } from 'node:crypto';
import { Controller, Get, Headers, Inject, NotFoundException, Res, type OnModuleInit } from '@nestjs/common';
import type { Response } from 'express';
import { Public } from '../access/guard.js';
import { Database } from '../platform/database/database.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import type { Metrics } from './metrics.js';
import { Requests } from './requests.js';

@Controller()
export class MetricsController implements OnModuleInit {
  private metrics: Metrics | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly db: Database,
    private readonly requests: Requests,
  ) {}

  async onModuleInit(): Promise<void> {
    if (this.settings.metricsToken) this.metrics = new (await import('./metrics.js')).Metrics(this.db, this.requests);
  }

  /** The token is a setting and no account's, so that it still works while the database is away. */
  @Get('metrics')
  @Public()
  async read(@Res() response: Response, @Headers('authorization') authorization = ''): Promise<void> {
    if (!this.metrics) throw new NotFoundException();
    const token = /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
    if (timingSafeEqual(digestOf(token), digestOf(this.settings.metricsToken ?? ''))) {
      response.type(this.metrics.contentType).send(await this.metrics.text());
    } else {
      response.status(401).set('WWW-Authenticate', 'Bearer').type('text').send('This needs the metrics token.');
    }
  }
}

function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
