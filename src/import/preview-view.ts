import type { Failure } from '../engine/activity/activity.entity.js';
import { readableAttributes } from '../engine/model.js';
import { AmbiguousFileError } from '../formats/ambiguous-file-error.js';
import type { Preview, PreviewColumn } from '../formats/preview-table.js';
import type { OptionName, ReadOptions } from '../formats/read-options.js';
import { filledCells, type NumberedRow } from '../formats/table-source.js';
import { nameKey } from '../platform/names.js';
import { isNumber, SCALAR_TYPES } from '../platform/value-type.js';
import { LEFT_OUT } from './choices-form.js';
import type { ImportChoices } from './import-request.js';
import { OPTION_LABELS } from './option-values.js';
import type { ImportPreview } from './previews.service.js';

const SHOWN_LENGTH = 120;
const SHOWN_PROBLEMS = 5;

interface Option {
  readonly value: string;
  readonly label: string;
  readonly selected: boolean;
}

/** What `import/preview` draws. `failure` is that of the file's last import, if its choices have not changed since. */
export function previewView(preview: ImportPreview, choices: ImportChoices, failure: Failure | null): object {
  const { table, file } = preview;
  const isNew = !table?.attributes.length;
  const key = choices.key ?? [];
  const range = isNew ? 'new' : preview.asksRange ? 'first' : table.defaultDataRange;
  return {
    ...preview,
    choices,
    isNew,
    effect: !isNew && key.length > 0 ? 'key' : range,
    keyFields: isNew || table.period !== 'transactional' ? [] : keyFields(preview, key),
    fields: optionFields(file, choices.options),
    columns: file.columns.map((column) => columnView(column, preview)),
    titles: file.titles.map(passedOverRow),
    footer: file.footer.map(passedOverRow),
    rows: file.rows.map(({ line, cells }) => ({
      line,
      cells: cells.map(({ text, problem }, at) => ({
        text: text?.slice(0, SHOWN_LENGTH),
        isNull: text === null,
        problem,
        isNumber: isNumber(file.columns[at]?.type ?? 'string'),
        isLeftOut: file.columns[at]?.passedOver !== undefined,
      })),
    })),
    moreRows: (file.records ?? 0) > file.rows.length && (file.records ?? 0) - file.rows.length,
    isWhole: file.records !== undefined,
    problem: problemView(failure ?? (file.problem && asFailure(file.problem))),
  };
}

function asFailure(problem: NonNullable<Preview['problem']>): Failure {
  // Nothing has been tried yet, so nothing has failed to load.
  const message = problem.message.replace(
    /^Nothing was loaded from (.*?)\. (?=It has|These are)/,
    '$1 cannot be loaded as it is. ',
  );
  return { message, details: problem.details, question: problem instanceof AmbiguousFileError ? problem : undefined };
}

function problemView(failure: Failure | undefined): object | undefined {
  if (!failure) return undefined;
  const { message, details, question } = failure;
  return {
    message,
    details: details.slice(0, SHOWN_PROBLEMS),
    moreDetails: details.slice(SHOWN_PROBLEMS),
    answers: question?.readings.map(({ value, label }) => ({ value: `${question.option}=${value}`, label })),
  };
}

function optionsOf(values: readonly (readonly [string, string])[], chosen: string): Option[] {
  return values.map(([value, label]) => ({ value, label, selected: value === chosen }));
}

/** A list for each part of the key, and one more to add a part. */
function keyFields({ table }: ImportPreview, key: readonly string[]): object[] {
  const names = table ? readableAttributes(table).map(({ name }) => name) : [];
  const whole = table?.defaultDataRange === 'all' ? 'Nothing: add all' : 'Nothing: replace all';
  return [...key, ''].map((chosen, at) => {
    const free = names.filter((name) => name === chosen || !key.includes(name)).map((name) => [name, name] as const);
    return {
      label: at === 0 ? 'Update by key' : 'And by',
      options: optionsOf([['', at === 0 ? whole : 'Nothing else'], ...free], chosen),
    };
  });
}

/** A field is empty while its value is worked out, and shows that value as its placeholder. */
function optionFields({ format, found, offered }: Preview, chosen: ReadOptions): object[] {
  const hasRows = format !== 'json' && format !== 'xml';
  const applies: Record<OptionName, boolean> = {
    entry: offered.entry !== undefined,
    sheet: offered.sheet !== undefined,
    recordPath: Boolean(offered.recordPath?.length),
    encoding: format !== 'excel',
    headerRow: hasRows,
    footerRows: hasRows,
    decimal: true,
    dateFormat: true,
    timeZone: true,
    widths: hasRows && format !== 'excel',
  };
  const names = (Object.keys(OPTION_LABELS) as OptionName[]).filter((name) => applies[name] || name in chosen);
  return names.map((name) => {
    const [value, proposed] = [
      String(chosen[name] ?? ''),
      String(found[name] ?? (name === 'widths' ? 'None' : 'Automatic')),
    ];
    const listed: (readonly [string, string])[] | undefined =
      name === 'decimal'
        ? [
            ['.', 'Point (1,234.5)'],
            [',', 'Comma (1.234,5)'],
          ]
        : offered[name]?.map((each) => [each, each]);
    const automatic = value === '' && name in found ? `${proposed} (proposed)` : 'Automatic';
    return {
      name,
      label: OPTION_LABELS[name],
      value,
      proposed,
      options: listed && optionsOf([['', automatic], ...listed], value),
    };
  });
}

function columnView(column: PreviewColumn, { reading, file }: ImportPreview): object {
  const { name: header, target, type, chosenType, attribute, passedOver } = column;
  const typeLabel = type && SCALAR_TYPES[type].label;
  const view = {
    header,
    target,
    typeLabel,
    isGenerated: passedOver === 'generated',
    isKept: reading.kept?.columns?.some((kept) => nameKey(kept.header) === nameKey(header)),
  };
  const leaveOut = [LEFT_OUT, 'Leave out'] as const;
  if (!reading.attributes) {
    const types = Object.entries(SCALAR_TYPES).map(([value, { label }]) => [value, label] as const);
    const automatic = ['', typeLabel && !chosenType ? `${typeLabel} (proposed)` : 'Automatic'] as const;
    return { ...view, types: optionsOf([automatic, ...types, leaveOut], passedOver ? LEFT_OUT : (chosenType ?? '')) };
  }
  const taken = new Set(file.columns.map((other) => other !== column && other.attribute));
  const free = reading.attributes.filter((each) => !taken.has(each)).map(({ name }) => [name, name] as const);
  const undecided = attribute || passedOver ? [] : [['', 'Choose an attribute'] as const];
  return {
    ...view,
    isUnknown: undecided.length > 0,
    attributes: optionsOf([...undecided, ...free, leaveOut], passedOver ? LEFT_OUT : (attribute?.name ?? '')),
  };
}

function passedOverRow({ line, cells }: NumberedRow): object {
  return { line, text: filledCells(cells).join('   ').slice(0, SHOWN_LENGTH) };
}
