import { Global, Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { Assets } from './assets.js';
import { ErrorFilter } from './error.filter.js';
import { Sessions } from './sessions.js';
import { Views } from './views.js';

@Global()
@Module({
  providers: [Assets, Sessions, Views, { provide: APP_FILTER, useClass: ErrorFilter }],
  exports: [Views],
})
export class WebModule {}
