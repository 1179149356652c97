import { failureOf } from '../engine/activity/failure.js';
import type { Evaluator } from '../engine/analysis/evaluator.js';
import { sqlState } from '../platform/database/sql-state.js';
import { UserError } from '../platform/user-error.js';
import { faultLog } from '../platform/web/fault-log.js';
import { withListsJoined } from './outcome.js';

/** For each part of a rule, since its plan cannot start again until the rules have been tried. */
export const RULE_SECONDS = 20;

const QUERY_CANCELED = '57014';

export interface NotificationRule {
  /** Null is always. */
  readonly when: string | null;
  readonly recipients: string;
  /** Templates. Null takes the standard one. */
  readonly subject: string | null;
  readonly body: string | null;
}

const STANDARD = {
  subject: '${_taskPlan} ${switch([_suspended, "is suspended"], [_errors > 0, "had errors"], "is complete")}',
  body: [
    'Task plan: ${_taskPlan}${if(_suspended, ", which is now suspended")}',
    'Errors: ${_errors}',
    'Warnings: ${_warnings}',
    'Files: ${_fileCount}',
    '${if(_errors > 0, "\\n" + listToString(_error.message, "\\n\\n"))}',
  ].join('\n'),
};

export interface Wording {
  readonly subject: string;
  readonly text: string;
  /** Why a part of the rule could not be used. */
  readonly problems: readonly string[];
}

/**
 * Null if the rule does not apply. A rule that fails still sends, in the standard words: silence would hide the very
 * failure that it was written to report. `link` leads to the run, and ends the standard body.
 */
export async function wordingOf(evaluator: Evaluator, rule: NotificationRule, link: string): Promise<Wording | null> {
  const problems: string[] = [];
  const unlessFailing = <T>(computing: Promise<T>): Promise<T | null> =>
    computing.catch((error: unknown) => {
      const isSlow = sqlState(error) === QUERY_CANCELED;
      if (!isSlow && !(error instanceof UserError)) faultLog.error(error);
      problems.push(isSlow ? `It took more than ${RULE_SECONDS} seconds.` : failureOf(error).message);
      return null;
    });
  if (rule.when && (await unlessFailing(evaluator.condition('Send When', rule.when))) === false) return null;
  const subject =
    (rule.subject &&
      (await unlessFailing(evaluator.template('Subject', withListsJoined(rule.subject, '; '), 'line')))) ||
    (await evaluator.template('Subject', STANDARD.subject, 'line'));
  const body =
    (rule.body && (await unlessFailing(evaluator.template('Body', withListsJoined(rule.body, '\n'), 'text')))) ||
    `${await evaluator.template('Body', STANDARD.body, 'text')}\n${link}`.trimEnd();
  const notes = problems.map((problem) => `This notification's rule failed. ${problem}`);
  return { subject, text: [body, ...notes].join('\n\n'), problems };
}
