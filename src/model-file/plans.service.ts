import { Injectable } from '@nestjs/common';
import type { ShownLoss } from '../model/data-loss.js';
import { ModelService } from '../model/model.service.js';
import { inTransaction, type Context } from '../platform/context.js';
import { UserError } from '../platform/user-error.js';
import { ModelFileService } from './model-file.service.js';
import { planOf, type Plan } from './plan.js';

export interface ModelFile {
  readonly name: string;
  readonly text: string;
}

export class PlanChangedError extends UserError {
  constructor(readonly plan: Plan) {
    super(
      'The model changed after the plan was made, or its data did, so nothing was applied. This is the plan as it now stands.',
    );
  }
}

/** Applies a model file in two steps, with a person's look at the plan between them. */
@Injectable()
export class PlansService {
  constructor(
    private readonly model: ModelService,
    private readonly files: ModelFileService,
  ) {}

  plan(context: Context, file: ModelFile): Promise<Plan> {
    return this.work(context, file, { dryRun: true });
  }

  /** Keeps the changes only if they are the ones that were `previewed`. */
  apply(context: Context, file: ModelFile, previewed: string): Promise<Plan> {
    return inTransaction(context, async (pending) => {
      const plan = await this.work(pending, file, { dryRun: false });
      if (plan.digest !== previewed) throw new PlanChangedError(plan);
      return plan;
    });
  }

  private async work(context: Context, { name, text }: ModelFile, options: { dryRun: boolean }): Promise<Plan> {
    const before = await this.model.current(context);
    const losses: ShownLoss[] = [];
    // The plan's digest has the losses, so applying it confirms those and no more.
    const differences = await this.files.apply(context, text, name, {
      ...options,
      allowDataLoss: true,
      onLosses: (found) => losses.push(...found),
    });
    return planOf(before, differences, losses);
  }
}
