import { MAX_NAME_LENGTH, nameKey, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import type { ScalarType } from '../platform/value-type.js';
import { formatCount } from '../platform/wording.js';
import { fileRefusal, place, shown } from './file-problems.js';
import { unescapeFormula } from './formula-escape.js';
import { MAX_COLUMNS } from './limits.js';
import type { FileAttribute, ReadRequest } from './table-reader.js';
import { extent, type TableSource } from './table-source.js';

/** The column that a download of rejected rows adds, and an import passes over. */
export const PROBLEM_COLUMN = 'Import Problem';

export interface Column {
  /** Its place in a row, from 0. */
  readonly index: number;
  /** Its name in the file, made unique. */
  readonly name: string;
  /** Its header is empty, so it counts only if it holds a value. */
  readonly unnamed: boolean;
  /** The name of the attribute that it is to fill or make. */
  readonly target: string;
  readonly chosenType?: ScalarType;
  /** The attribute of the table, or of the type that the user chose for a new one. */
  readonly attribute?: FileAttribute;
  readonly passedOver?: 'generated' | 'leftOut';
}

/** The name that a header's cell gives. */
export function headerName(cell: string): string {
  return unescapeFormula(cell)
    .replace(/\p{Cc}+/gu, ' ')
    .trim();
}

/** Equal for names that differ only in case or spacing. */
export function looseKey(name: string): string {
  return nameKey(name).replace(/[\s_]+/g, '');
}

/** The columns to read, each with its attribute where the request has attributes. */
export function findColumns(source: TableSource, request: ReadRequest, notes: string[]): Column[] {
  const columns = allColumns(source, request, notes);
  const where = source.headerLine > 0 ? place(request.fileName, source.headerLine) : request.fileName;
  const problems = request.attributes ? mismatches(columns, request.attributes) : badNames(columns);
  if (problems.length > 0) {
    const placed = problems.map((problem) => `${where}: ${problem}`);
    throw fileRefusal(request.fileName, placed);
  }
  const names = new Set(columns.map(({ name }) => nameKey(name)));
  const unused = request.options.columns?.find(({ header }) => !names.has(nameKey(header)));
  if (unused) notes.push(`The file has no column ${shown(unused.header)}, so the choice for it had no effect.`);
  for (const { name, passedOver } of columns) {
    if (passedOver === 'leftOut') notes.push(`The column "${name}" was left out.`);
    else if (passedOver) notes.push(`The column "${name}" was passed over: Millrace generates its values.`);
  }
  return columns.filter(({ passedOver }) => !passedOver);
}

/** Every column of the file with what would become of it, whether or not they fit the table. */
export function allColumns(source: TableSource, request: ReadRequest, notes: string[]): Column[] {
  const width = extent(source.header);
  if (width > MAX_COLUMNS) {
    const where = place(request.fileName, source.headerLine || 1);
    throw new UserError(`${where}: there are ${formatCount(width)} columns. The limit is ${formatCount(MAX_COLUMNS)}.`);
  }
  const choices = new Map(
    [...(request.kept?.columns ?? []), ...(request.options.columns ?? [])].map((one) => [nameKey(one.header), one]),
  );
  const headers = source.header.slice(0, MAX_COLUMNS).map(headerName);
  const columns = uniqueNames(headers, notes).map((name, index): Column => {
    const { name: target = name === PROBLEM_COLUMN && index === 0 ? null : name, type } =
      choices.get(nameKey(name)) ?? {};
    const column = { index, name, unnamed: !headers[index] && target === name, target: target?.trim() ?? name };
    if (target === null) return { ...column, passedOver: 'leftOut' };
    if (!type || request.attributes) return column;
    return { ...column, chosenType: type, attribute: { name: column.target, type, typeInferred: false } };
  });
  if (request.attributes) return matched(columns, request);
  const generated = columns.filter(({ name }) => request.generatedNames?.includes(name));
  if (generated.length !== request.generatedNames?.length) return columns;
  return columns.map((column) => (generated.includes(column) ? { ...column, passedOver: 'generated' } : column));
}

function uniqueNames(headers: readonly string[], notes: string[]): string[] {
  const written = new Set(headers.map(nameKey));
  const given = new Set<string>();
  return headers.map((header, index) => {
    const stem = header || `Column ${index + 1}`;
    const isTaken = (name: string): boolean =>
      given.has(nameKey(name)) || (name !== header && written.has(nameKey(name)));
    let name = stem;
    for (let copy = 2; isTaken(name); copy++) {
      const suffix = ` ${copy}`;
      const kept = Array.from(stem).slice(0, MAX_NAME_LENGTH - suffix.length);
      name = kept.join('') + suffix;
    }
    given.add(nameKey(name));
    if (header && name !== header)
      notes.push(`Column ${index + 1} repeats the name "${header}", and is read as "${name}".`);
    return name;
  });
}

function matched(columns: readonly Column[], request: ReadRequest): Column[] {
  const missing = new Set(request.attributes);
  const result = [...columns];
  // Exact names go first, since a table may have both "Unit Count" and "UnitCount".
  for (const key of [nameKey, looseKey]) {
    const byKey = new Map([...missing].map((attribute) => [key(attribute.name), attribute]));
    const generatedKeys = new Set(request.generatedNames?.map(key));
    for (const column of result) {
      if (column.attribute || column.passedOver) continue;
      const attribute = byKey.get(key(column.target));
      if (attribute && missing.delete(attribute)) result[column.index] = { ...column, attribute };
      else if (!attribute && generatedKeys.has(key(column.target)))
        result[column.index] = { ...column, passedOver: 'generated' };
    }
  }
  if (!request.ignoresOtherColumns) return result;
  return result.map((column) => (column.attribute ? column : { passedOver: 'leftOut', ...column }));
}

function mismatches(columns: readonly Column[], attributes: readonly FileAttribute[]): string[] {
  const filled = new Set(columns.map(({ attribute }) => attribute));
  const absent = attributes.filter((attribute) => !filled.has(attribute));
  const absentNames = absent.map(({ name }) => name);
  const unknown = ({ name, target }: Column): string =>
    attributes.some((attribute) => attribute.name === target)
      ? `the column "${name}" is the second for the attribute "${target}".`
      : `the column "${name}" is not an attribute of the table.${suggestion(name, absentNames)}`;
  const problems = [
    ...columns.filter(({ unnamed, attribute, passedOver }) => !unnamed && !attribute && !passedOver).map(unknown),
    ...absent.filter(({ optional }) => !optional).map(({ name }) => `the column "${name}" is missing.`),
  ];
  return problems.length === 0 && absent.length === attributes.length ? ['no column is an attribute.'] : problems;
}

function badNames(columns: readonly Column[]): string[] {
  const taken = new Set<string>();
  const kept = columns.filter(({ passedOver }) => !passedOver);
  if (kept.length === 0) return ['every column is left out.'];
  return kept.flatMap(({ name, target }) => {
    if (!target) return `the column "${name}" needs a name.`;
    if (Array.from(target).length > MAX_NAME_LENGTH)
      return `the column name ${shown(target)} is longer than ${MAX_NAME_LENGTH} characters.`;
    return taken.size === taken.add(nameKey(target)).size ? `two columns are named ${shown(target)}.` : [];
  });
}
