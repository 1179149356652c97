import 'reflect-metadata';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { Router, urlencoded } from 'express';
import { Authentication } from '../access/authentication.js';
import { TokensService } from '../access/tokens.service.js';
import { apiEntrance } from '../api/entrance.js';
import { API_ROOT } from '../api/operation.js';
import { SETTINGS, type Settings } from '../platform/settings.js';
import { UserError } from '../platform/user-error.js';
import { Assets } from '../platform/web/assets.js';
import { csrfProtection } from '../platform/web/csrf.js';
import { neverCached, securityHeaders } from '../platform/web/security-headers.js';
import { renewSession, Sessions } from '../platform/web/sessions.js';
import { Views } from '../platform/web/views.js';
import { PortalModule } from './portal.module.js';

const FORM_LIMITS = { limit: '2mb', parameterLimit: 10_000 };

/** Node's five minutes are too few to send a large file over a slow link. */
const UPLOAD_MILLISECONDS = 2 * 3_600_000;

/** The portal, migrated and ready to listen. */
export async function createPortal(settings: Settings, databaseUrl: string): Promise<NestExpressApplication> {
  const app = await createWebApplication(PortalModule.forRoot(settings, databaseUrl));
  return app.use(API_ROOT, apiEntrance(app.get(TokensService)));
}

/** Puts the middleware, in order, before a module's routes. */
export async function createWebApplication(root: DynamicModule): Promise<NestExpressApplication> {
  const app = await NestFactory.create<NestExpressApplication>(root, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
    forceCloseConnections: true,
  });
  app.getHttpServer().requestTimeout = UPLOAD_MILLISECONDS;
  app.set('etag', false);
  trustProxies(app, app.get<Settings>(SETTINGS).trustedProxies);

  app.use(securityHeaders(), app.get(Assets).router(), neverCached);
  // A cookie means nothing to the API, so there is no session there, and no request to forge.
  const forBrowsers = Router()
    .use(API_ROOT, (_request, _response, next) => next('router'))
    .use(await app.get(Sessions).middleware(), renewSession, app.get(Authentication).middleware())
    .use(app.get(Views).followTimeZone, urlencoded({ extended: false, ...FORM_LIMITS }), csrfProtection);
  app.use(forBrowsers);
  return app;
}

function trustProxies(app: NestExpressApplication, proxies: string): void {
  try {
    app.set('trust proxy', proxies);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new UserError('TRUSTED_PROXIES must list addresses or ranges, such as "loopback, 10.0.0.0/8".');
  }
}
