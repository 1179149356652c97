import { Module } from '@nestjs/common';
import { HealthController } from './health.controller.js';
import { MetricsController } from './metrics.controller.js';
import { Requests } from './requests.js';

@Module({ controllers: [HealthController, MetricsController], providers: [Requests] })
export class MonitoringWebModule {}
