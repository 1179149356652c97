import { OutboxService } from '../../src/mail/outbox.service.js';
import { MAIL_ACCOUNT } from '../../src/mail/mail-account.declaration.js';
import { Secret } from '../../src/platform/secrets/secret.js';
import { SecretsService } from '../../src/platform/secrets/secrets.service.js';
import { secretSlot } from '../../src/property-tab/kinds/secret.js';
import { TaskPlansService } from '../../src/task-plan/task-plans.service.js';
import { MAIL_PASSWORD } from '../mail/servers.js';
import type { testEngine } from '../support/engine.js';

/** Task plans and mail accounts on a test's engine. */
export function plansOn({ services, context, db, models, modelFiles, pool }: Awaited<ReturnType<typeof testEngine>>) {
  const [plans, outbox] = [services.get(TaskPlansService), services.get(OutboxService)];
  const applyFile = (file: object) => modelFiles.apply(context, JSON.stringify({ millrace: 1, ...file }), 'model.json');
  const rows = async (text: string, ...values: unknown[]) => (await pool.query(text, values)).rows;

  /** Gives its id. */
  async function plan(document: { name: string; [key: string]: unknown }) {
    await applyFile({ taskPlans: [document] });
    return [...(await models.current(context)).taskPlans.values()].find(({ name }) => name === document.name)!.id;
  }

  /** Gives its id. */
  async function account(document: { name: string; [key: string]: unknown }, password = MAIL_PASSWORD) {
    await applyFile({ mailAccounts: [document] });
    const saved = [...(await models.current(context)).mailAccounts.values()].find(
      ({ name }) => name === document.name,
    )!;
    await services.get(SecretsService).store(db, secretSlot(MAIL_ACCOUNT, saved, 'password'), new Secret(password));
    return saved.id;
  }

  const runsOf = (planId: number) =>
    rows(`select * from millrace.activity where kind = 'taskPlan' and request ->> 'planId' = $1 order by id`, planId);

  const logOf = async (activityId: number) =>
    (await rows('select level, message from millrace.log_entry where activity_id = $1 order by id', activityId))
      .map(({ level, message }) => `${level}: ${message}`)
      .join('\n');

  /** As if its time had come that long ago. */
  const makeDue = (planId: number, ago = '1 second') =>
    rows('update millrace.task_plan_state set due_at = now() - $2::interval where id = $1', planId, ago);

  return { plans, outbox, applyFile, rows, plan, account, runsOf, logOf, makeDue };
}
