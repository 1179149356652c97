import { Router, type ErrorRequestHandler, type RequestHandler } from 'express';
import passport from 'passport';
import { Strategy as BearerStrategy } from 'passport-http-bearer';
import type { TokensService } from '../access/tokens.service.js';
import type { Actor } from '../platform/context.js';
import { ApiError, sendError } from './errors.js';
import { API_ROOT } from './operation.js';
import { OPERATIONS } from './operations.js';
import { accountRateLimit, MOST_A_MINUTE } from './rate-limit.js';

/** Stands before the API's routes in place of sessions. It lets through only a known route, with a good token. */
export function apiEntrance(tokens: TokensService, mostAMinute = MOST_A_MINUTE): Router {
  const router = Router().use(bearerSignIn(tokens), accountRateLimit(mostAMinute));
  for (const path of new Set(OPERATIONS.map((each) => each.path))) {
    const methods: string[] = OPERATIONS.flatMap((each) => (each.path === path ? each.method : []));
    router.all(path, ({ method }, response, next) => {
      if (methods.includes(method === 'HEAD' ? 'GET' : method)) return next('router');
      response.set('Allow', methods.join(', '));
      next(new ApiError('methodNotAllowed', `This address takes ${methods.join(', ')}, and not ${method}.`));
    });
  }
  return router.use(unknownRoute, refuse);
}

function bearerSignIn(tokens: TokensService): RequestHandler {
  const authenticator = new passport.Passport();
  authenticator.use(
    new BearerStrategy((token, done) => void tokens.actor(token).then((actor) => done(null, actor ?? false), done)),
  );
  return (request, response, next) => {
    // The strategy would also take a token from the address, which proxies write in their logs.
    if (!/^bearer \S+$/i.test(request.get('Authorization') ?? ''))
      return next(new ApiError('unauthenticated', 'Send an API token in the header "Authorization: Bearer TOKEN".'));
    const settle = (error: Error | null, actor?: Actor | false): void => {
      if (!actor) return next(error ?? new ApiError('unauthenticated', 'The token is unknown, revoked or expired.'));
      request.user = actor;
      next();
    };
    void (authenticator.authenticate('bearer', { session: false }, settle) as RequestHandler)(request, response, next);
  };
}

const unknownRoute: RequestHandler = (_request, _response, next) =>
  next(new ApiError('notFound', `The API has no such route. ${API_ROOT}/openapi.json lists them.`));

/** Express knows a handler of errors by its four parameters. */
const refuse: ErrorRequestHandler = (error, request, response, _next) => sendError(error, request, response);
