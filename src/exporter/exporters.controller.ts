import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { isComputed } from '../engine/model.js';
import type { Context } from '../platform/context.js';
import { goTo } from '../platform/web/go-to.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { ExportsService } from './exports.service.js';

@Controller()
@Requires('design')
export class ExportersController {
  constructor(
    private readonly views: Views,
    private readonly exports: ExportsService,
  ) {}

  @Get('exporters/:id')
  async show(@Req() request: Request, @Acting() context: Context, @Param('id', ID) id: number): Promise<string> {
    const { exporter, exports } = await this.exports.ofExporter(context, id);
    return this.views.page(request, 'exporter/page', {
      title: exporter.name,
      exporter,
      exports,
      canRun: exporter.enabled && isComputed(exporter),
      address: `/exporters/${id}`,
      unfinished: exports.some(({ status }) => status === 'due'),
    });
  }

  @Post('exports/:id/send')
  async send(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    goTo(request, response, `/console/${(await this.exports.sendAgain(context, id)).id}`);
  }

  @Post('exports/:id/dismiss')
  async dismiss(
    @Req() request: Request,
    @Res() response: Response,
    @Acting() context: Context,
    @Param('id', ID) id: number,
  ): Promise<void> {
    goTo(request, response, `/exporters/${await this.exports.dismiss(context, id)}`);
  }
}
