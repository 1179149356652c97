import { Controller, Get, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Requires } from '../../access/guard.js';
import { queryField } from '../../platform/web/fields.js';
import { Views } from '../../platform/web/views.js';
import { openApi } from '../operations.js';
import { referenceView } from './reference-view.js';

/** A screen of the portal, so it takes a session and no token. */
@Controller('api-reference')
@Requires('view')
export class ApiReferenceController {
  constructor(private readonly views: Views) {}

  @Get()
  show(@Req() request: Request): string {
    const search = queryField(request, 'q');
    return this.views.page(request, 'api/reference', { title: 'API', search, ...referenceView(openApi(), search) });
  }

  @Get('openapi.json')
  download(@Res() response: Response): void {
    response.attachment('millrace-openapi.json').json(openApi());
  }
}
