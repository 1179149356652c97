import { Injectable } from '@nestjs/common';
import { RecordService } from '../changes/record.service.js';
import type { Values } from '../engine/changes/change.js';
import { conditionsOf } from '../engine/filter/filter.js';
import { readableAttributes, type Attribute } from '../engine/model.js';
import { readRows, type Page } from '../engine/reading/page.js';
import { readMarked } from '../engine/reading/read-screen.js';
import type { Reading } from '../engine/reading/reading.js';
import type { Choices, Screen } from '../engine/reading/screen.js';
import { readTyped } from '../engine/reading/typed.js';
import { parseValue } from '../formats/parse-value.js';
import type { Definitions } from '../model/definitions.js';
import { ModelService } from '../model/model.service.js';
import type { Context } from '../platform/context.js';
import { nameKey } from '../platform/names.js';
import { NotFoundError, UserError } from '../platform/user-error.js';
import { quoted } from '../platform/wording.js';
import { viewScreen, viewWithId } from './resolve.js';

const MOST_OFFERED = 50;

/** A Form as it stands, saved or not. */
export interface OpenForm {
  readonly viewId: number;
  /** Unset for a new record. */
  readonly uid?: number;
  /** The values that the user has changed. */
  readonly typed: Values;
}

export interface Offer {
  readonly model: Definitions;
  readonly label: string;
  readonly reading: Reading;
  /** A record is picked for the value of its first field. */
  readonly page: Page;
}

@Injectable()
export class SelectionService {
  constructor(
    private readonly model: ModelService,
    private readonly records: RecordService,
  ) {}

  /** The records of the Selection View of one of a Form's fields. */
  async offer(context: Context, form: OpenForm, attributeId: number, choices: Choices): Promise<Offer> {
    const model = await this.model.current(context);
    const { table, view } = viewWithId(model, form.viewId);
    const members = readableAttributes(table);
    const row = view.attributes.find((each) => each.attributeId === attributeId && each.selection);
    if (!row?.selection) throw new NotFoundError('That field has no Selection View.');
    const screen = viewScreen(model, row.selection.viewId);
    const record = form.uid === undefined ? null : await this.records.open(context, table.id, form.uid);
    const values = members.map((attribute, at): [string, string | null] => {
      const typed = form.typed.get(attribute.id);
      const stored = record?.current.values[at] ?? null;
      return [attribute.name, typed === undefined ? stored : typed && storedOf(model, screen, attribute, typed)];
    });
    const reading = await readMarked(context, model, screen, choices, {
      form: { members, values: Object.fromEntries(values) },
    });
    const label = row.label ?? members.find(({ id }) => id === attributeId)?.name ?? '';
    return { model, label, reading, page: await readRows(reading, undefined, MOST_OFFERED) };
  }
}

/** A half-typed value is no reason to refuse, unless a filter may read it. */
function storedOf({ system }: Definitions, screen: Screen, attribute: Attribute, text: string): string | null {
  const typed = readTyped(text, attribute, system.locale);
  const parsed = 'plain' in typed ? parseValue(typed.plain, attribute, system.timeZone) : typed;
  if ('value' in parsed) return parsed.value;
  const conditions = [screen.backgroundFilter, ...screen.filters.map(({ filter }) => filter)].flatMap(conditionsOf);
  if (!conditions.some(({ expression }) => nameKey(expression ?? '').includes(nameKey(attribute.name)))) return null;
  throw new UserError(`${attribute.name}: ${quoted(text)} ${parsed.reason}. The choices depend on it.`);
}
