import { Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { TimeZoneInterceptor } from './time-zone.interceptor.js';

@Module({ providers: [{ provide: APP_INTERCEPTOR, useClass: TimeZoneInterceptor }] })
export class SystemWebModule {}
