import { Controller, Inject, Req, RequestMapping, RequestMethod, Res, UseFilters, type Type } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { ApiErrorFilter } from './errors.js';
import { readBody, readQuery } from './input.js';
import { writeJson } from './json.js';
import { viewableTable } from './model/find.js';
import { API_ROOT, JsonText, type Call, type Operation, type Services } from './operation.js';

/** An ordinary controller of one route, so the portal's guard stands before it as before any other. */
export function controllerOf(operation: Operation): Type {
  const { method, path, needs, statuses } = operation;

  @Controller(API_ROOT)
  @UseFilters(ApiErrorFilter)
  class OperationController {
    private readonly services: Services;

    constructor(@Inject(ModuleRef) modules: ModuleRef) {
      this.services = { get: <Service>(type: Type<Service>): Service => modules.get(type, { strict: false }) };
    }

    @RequestMapping({ method: RequestMethod[method], path })
    @Requires(needs)
    async serve(@Req() request: Request, @Res() response: Response, @Acting() context: Context): Promise<void> {
      const { services } = this;
      const part = (name: string): string => String(request.params[name]);
      const table: Call['table'] = async () => {
        const model = await services.get(ModelService).current(context);
        return { model, table: viewableTable(model, context.actor, part('table')) };
      };
      const query = readQuery(operation, request);
      const body = await readBody(operation, request, response);
      response.status(statuses?.[0]?.[0] ?? 200);
      const reply = await operation.perform({ context, services, request, response, query, body, part, table });
      if (reply === undefined) return;
      response.type('json').send(reply instanceof JsonText ? reply.text : writeJson(reply));
    }
  }
  return OperationController;
}
