import type { Seen } from '../engine/changes/change.js';
import type { Choices } from '../engine/reading/screen.js';
import type { Arrival } from '../files/uploading.service.js';
import { UserError } from '../platform/user-error.js';

/** Which records someone has chosen for an action, and where. */
export interface Choosing {
  readonly actionId: number;
  /** It must list the action, and its Background Filter binds the choice. Without one, the table's own screen. */
  readonly viewId?: number;
  /** The filters that were applied on the screen. */
  readonly choices?: Choices;
  /** All the records that the filters leave, apart from the `seen`. Otherwise it is just those. */
  readonly all?: boolean;
  readonly seen?: readonly Seen[];
}

export interface ActionRequest extends Choosing {
  /** From `ActionsService.form`. With it, the action is refused if the chosen records have changed since. */
  readonly stamp?: string;
  /** The counts that were agreed to. With them, an action that deletes by a filter is refused if it would delete others. */
  readonly deletions?: readonly number[];
  /** By the fields' names. Empty text is null, and a field that is left out takes its Default. */
  readonly inputs?: Readonly<Record<string, string>>;
  /** The inputs were typed in the system's Locale. Otherwise they have a decimal point, and the year first. */
  readonly inLocale?: boolean;
  readonly files?: readonly Arrival[];
  /** Of the caller's making. A request that repeats one gets the first one's result, and does nothing. */
  readonly key?: string;
}

/** The request has not agreed to these counts, one for each table that the action deletes from. */
export class DeletionsUnconfirmedError extends UserError {
  constructor(readonly deletions: readonly number[]) {
    super('Confirm how many records are to be deleted. Nothing was done.');
  }
}
