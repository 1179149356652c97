import { Controller, Get, HttpCode, Param, Post, Res } from '@nestjs/common';
import type { Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { locate } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { ObjectsService } from '../model/objects.service.js';
import type { Context } from '../platform/context.js';
import { dryRun } from '../platform/dry-run.js';
import { UserError } from '../platform/user-error.js';
import { trigger } from '../platform/web/htmx.js';
import { Views } from '../platform/web/views.js';
import { nounOf } from '../property-tab/declaration.js';

@Controller('tabs/object/:id/delete')
@Requires('design')
export class DeletionController {
  constructor(
    private readonly views: Views,
    private readonly model: ModelService,
    private readonly objects: ObjectsService,
  ) {}

  /** Asks first, or says why the object cannot go. */
  @Get()
  async preview(@Param('id') id: string, @Acting() context: Context): Promise<string> {
    const { type, object } = locate(await this.model.current(context), Number(id));
    const refusal = await dryRun(context, (undone) => this.objects.remove(undone, object.id)).catch(
      (error: unknown) => {
        if (error instanceof UserError) return { message: error.message, details: error.details };
        throw error;
      },
    );
    return this.views.fragment('property-tab/delete', { noun: nounOf(type.declaration), object, refusal });
  }

  @Post()
  @HttpCode(204)
  async remove(
    @Param('id') id: string,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<void> {
    const { object } = locate(await this.model.current(context), Number(id));
    await this.objects.remove(context, object.id);
    trigger(response, { 'object-deleted': { id: object.id }, 'model-changed': true, toast: `Deleted ${object.name}.` });
  }
}
