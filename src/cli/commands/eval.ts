import { evaluate } from '../../engine/analysis/evaluate.js';
import { ModelService } from '../../model/model.service.js';
import { UserError } from '../../platform/user-error.js';
import { counted } from '../../platform/wording.js';
import { withApplication } from '../application.js';
import { say } from '../terminal.js';

/** JSON leaves some control characters as they are, and a terminal would obey them. */
function jsonLine(value: unknown): string {
  return JSON.stringify(value).replace(/\p{Cc}/gu, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function evaluateAll(texts: string[]): Promise<void> {
  return withApplication(async ({ services, context }) => {
    const model = await services.get(ModelService).current(context);
    const evaluations = await evaluate(context, model, texts, {
      onLog: (level, message) => say(`${level}: ${message}`),
    });
    for (const each of evaluations) process.stdout.write(`${jsonLine('error' in each ? each : each.value)}\n`);
    const failed = evaluations.filter((each) => 'error' in each).length;
    if (failed > 0) throw new UserError(`${counted(failed, 'expression')} failed.`);
  });
}
