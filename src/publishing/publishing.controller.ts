import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { DataLossError, tokensOf } from '../model/data-loss.js';
import type { Context } from '../platform/context.js';
import { formField } from '../platform/web/fields.js';
import { trigger } from '../platform/web/htmx.js';
import { ID } from '../platform/web/parameters.js';
import { Views } from '../platform/web/views.js';
import { PublishingService } from './publishing.service.js';

@Controller()
@Requires('design')
export class PublishingController {
  constructor(
    private readonly views: Views,
    private readonly publishing: PublishingService,
  ) {}

  @Get('recently-deleted')
  async deleted(@Req() request: Request, @Acting() context: Context): Promise<string> {
    const tables = await this.publishing.deletedTables(context);
    return this.views.page(request, 'publishing/deleted', { title: 'Recently deleted', tables });
  }

  @Post('temp-tables/:id/restore')
  @HttpCode(200)
  restore(
    @Param('id', ID) id: number,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    return this.asking(request, response, 'Restore', async (confirmed) => {
      const { message } = await this.publishing.restore(context, id, confirmed);
      trigger(response, { toast: message });
    });
  }

  @Post('tables/:id/publish')
  @HttpCode(200)
  publish(
    @Param('id', ID) id: number,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string> {
    return this.asking(request, response, 'Publish', (confirmed) =>
      this.publishing.publishAgain(context, id, confirmed),
    );
  }

  /** Answers with nothing, or with a dialog that asks about a loss and posts here again. */
  private async asking(
    request: Request,
    response: Response,
    verb: string,
    work: (confirmed: string[]) => Promise<void>,
  ): Promise<string> {
    try {
      await work(formField(request, 'confirmed').split(' '));
      trigger(response, { 'model-changed': true });
      return '';
    } catch (error) {
      if (!(error instanceof DataLossError)) throw error;
      const { losses } = error;
      return this.views.fragment('publishing/confirm', { verb, url: request.path, losses, tokens: tokensOf(losses) });
    }
  }
}
