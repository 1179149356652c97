import type { InputField } from '../engine/actions/action.js';
import type { CheckedAction } from '../engine/actions/check-action.js';
import { recordValues, type ChosenRecords } from '../engine/actions/perform.js';
import { Evaluator } from '../engine/analysis/evaluator.js';
import { inTimeZone } from '../engine/analysis/time-zone.js';
import { readTyped } from '../engine/reading/typed.js';
import { parseValue } from '../formats/parse-value.js';
import type { Definitions } from '../model/definitions.js';
import type { Context } from '../platform/context.js';
import { findNamed, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { isText } from '../platform/value-type.js';
import { quoted } from '../platform/wording.js';
import type { ActionRequest } from './request.js';

export type Answers = ReadonlyMap<InputField, string | null>;

export class InputsRefusedError extends UserError {
  /** By the fields' names. */
  constructor(readonly problems: ReadonlyMap<string, string>) {
    const [first = '', ...others] = problems.values();
    super(first, others);
  }
}

/** As PostgreSQL writes them, in the system's time zone. */
export async function defaultsOf(
  context: Context,
  model: Definitions,
  checked: CheckedAction,
  chosen: ChosenRecords | null,
  fields: readonly InputField[],
): Promise<Answers> {
  const defaults = new Map<InputField, string | null>();
  let evaluator: Evaluator | undefined;
  for (const field of fields) {
    if (field.defaultExpression === null) continue;
    evaluator ??= new Evaluator(
      context,
      model,
      checked.scopes.defaults,
      // The filters that chose the records count the system's days.
      await inTimeZone(context.db, model.system.timeZone, (db) =>
        recordValues({ ...context, db }, model, checked, chosen),
      ),
      { rehearses: true },
    );
    const computed = await evaluator.compute(`The Default of ${field.name}`, field.defaultExpression, {
      as: 'attribute',
      type: field,
    });
    defaults.set(field, 'value' in computed ? computed.value : null);
  }
  return defaults;
}

/** The value of each field of the Input Form, or a refusal that says what is wrong with each. */
export async function answersTo(
  context: Context,
  model: Definitions,
  checked: CheckedAction,
  chosen: ChosenRecords | null,
  { inputs = {}, inLocale = false }: ActionRequest,
): Promise<Answers> {
  const { name: actionName, inputForm } = checked.action;
  const typed = new Map<InputField, string>();
  for (const [name, text] of Object.entries(inputs)) {
    const field = findNamed(inputForm, name.trim());
    const names = inputForm.map((each) => each.name);
    if (!field) throw new UserError(`${actionName} does not ask for ${quoted(name)}.${suggestion(name, names)}`);
    if (typed.has(field)) throw new UserError(`${field.name} is given twice.`);
    typed.set(field, text);
  }
  const defaults = await defaultsOf(
    context,
    model,
    checked,
    chosen,
    inputForm.filter((field) => !typed.has(field)),
  );
  const [answers, problems] = [new Map<InputField, string | null>(), new Map<string, string>()];
  for (const field of inputForm) {
    const read = readAnswer(model, field, typed.get(field) ?? defaults.get(field) ?? '', inLocale && typed.has(field));
    if ('problem' in read) problems.set(field.name, read.problem);
    else answers.set(field, read.value);
  }
  if (problems.size > 0) throw new InputsRefusedError(problems);
  return answers;
}

function readAnswer(
  { system }: Definitions,
  field: InputField,
  text: string,
  inLocale: boolean,
): { value: string | null } | { problem: string } {
  const { name, mandatory, choices } = field;
  if (text.trim() === '') return mandatory ? { problem: `${name} is needed.` } : { value: null };
  const local = inLocale && !choices.includes(text) ? readTyped(text, field, system.locale) : { plain: text };
  const parsed = 'plain' in local ? parseValue(local.plain, field, system.timeZone) : local;
  if ('reason' in parsed) return { problem: `${name}: ${quoted(text)} ${parsed.reason}.` };
  if (choices.length === 0 || choiceFor(field, parsed.value, system.timeZone) !== undefined) return parsed;
  return { problem: `${name}: ${quoted(text)} is not one of ${choices.map(quoted).join(', ')}.` };
}

/** The choice that has this value, however either is spelt. */
export function choiceFor(field: InputField, text: string, timeZone: string): string | undefined {
  const plain = (spelt: string): string | undefined => {
    const parsed = parseValue(spelt, field, timeZone);
    if ('reason' in parsed) return undefined;
    return isText(field.type) || !parsed.value.includes('.') ? parsed.value : parsed.value.replace(/\.?0*$/, '');
  };
  const wanted = plain(text);
  return field.choices.find((choice) => plain(choice) === wanted);
}
