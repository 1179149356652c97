import { Controller, Get, HttpCode, Param, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Acting, Requires } from '../access/guard.js';
import { DataLossError, tokensOf } from '../model/data-loss.js';
import { isTable } from '../model/definitions.js';
import { locate, type Located } from '../model/locate.js';
import { ModelService } from '../model/model.service.js';
import { ObjectsService } from '../model/objects.service.js';
import type { Context } from '../platform/context.js';
import { dryRun } from '../platform/dry-run.js';
import { UserError } from '../platform/user-error.js';
import { formField } from '../platform/web/fields.js';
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
    const located = locate(await this.model.current(context), Number(id));
    const error = await dryRun(context, (undone) => this.objects.remove(undone, located.object.id)).then(
      () => undefined,
      (thrown: unknown) => {
        if (thrown instanceof UserError) return thrown;
        throw thrown;
      },
    );
    return this.dialog(located, error);
  }

  /** Asks again if more would be lost than was confirmed. */
  @Post()
  @HttpCode(204)
  async remove(
    @Param('id') id: string,
    @Req() request: Request,
    @Res({ passthrough: true }) response: Response,
    @Acting() context: Context,
  ): Promise<string | undefined> {
    const located = locate(await this.model.current(context), Number(id));
    const { object } = located;
    try {
      await this.objects.remove(context, object.id, formField(request, 'confirmed').split(' '));
    } catch (error) {
      if (!(error instanceof DataLossError)) throw error;
      response.status(422);
      return this.dialog(located, error, true);
    }
    trigger(response, { 'object-deleted': { id: object.id }, 'model-changed': true, toast: `Deleted ${object.name}.` });
    return undefined;
  }

  private dialog({ type, object }: Located, error: UserError | undefined, again = false): string {
    const outcome =
      error instanceof DataLossError
        ? { losses: error.losses, tokens: tokensOf(error.losses) }
        : { refusal: error && { message: error.message, details: error.details } };
    const noun = nounOf(type.declaration);
    return this.views.fragment('property-tab/delete', { noun, object, isTable: isTable(object), again, ...outcome });
  }
}
