import {
  createParamDecorator,
  Injectable,
  SetMetadata,
  UnauthorizedException,
  type CanActivate,
  type CustomDecorator,
  type ExecutionContext,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { requirePrivilege, type Context, type Privilege } from '../platform/context.js';
import { Database } from '../platform/database/database.js';
import { requirePermission } from '../platform/permissions.js';
import { ForbiddenError } from '../platform/user-error.js';

export const ACCESS_RULE = 'millrace:access';

type AccessRule = Privilege | 'public';

/** The services check too. This stands in front, so that a new screen of an object is safe whatever it reads. */
const OBJECT_ROUTE = /^\/(tables|views|files|actions|collectors|exporters|task-plans|tabs\/[^/]+)\/:id\b/;

const contexts = new WeakMap<Request, Context>();

/** Marks a route, or all of a controller's routes, as open to signed-in users who hold the privilege. */
export function Requires(privilege: Privilege): CustomDecorator {
  return SetMetadata(ACCESS_RULE, privilege);
}

export function Public(): CustomDecorator {
  return SetMetadata(ACCESS_RULE, 'public');
}

/** Gives a handler the `Context` of the signed-in user. */
export const Acting = createParamDecorator((_data: unknown, execution: ExecutionContext): Context => {
  const context = contexts.get(execution.switchToHttp().getRequest<Request>());
  if (!context) throw new Error('@Acting() needs a route that is marked @Requires()');
  return context;
});

/** Stands before every route, and refuses one that is not marked. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly db: Database,
  ) {}

  canActivate(execution: ExecutionContext): boolean {
    const marked = [execution.getHandler(), execution.getClass()];
    const rule = this.reflector.getAllAndOverride<AccessRule | undefined>(ACCESS_RULE, marked);
    if (rule === undefined) throw new ForbiddenError('No role gives access to this address.');
    if (rule === 'public') return true;

    const request = execution.switchToHttp().getRequest<Request>();
    if (!request.user) throw new UnauthorizedException();
    const context = { actor: request.user, db: this.db };
    requirePrivilege(context, rule);
    if (OBJECT_ROUTE.test((request.route as { path: string }).path))
      requirePermission(context, 'view', Number(request.params.id));
    contexts.set(request, context);
    return true;
  }
}
