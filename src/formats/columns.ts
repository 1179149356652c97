import { MAX_NAME_LENGTH, nameKey, suggestion } from '../platform/names.js';
import { UserError } from '../platform/user-error.js';
import { formatCount } from '../platform/wording.js';
import { fileRefusal, place, shown } from './file-problems.js';
import { unescapeFormula } from './formula-escape.js';
import { MAX_COLUMNS } from './limits.js';
import type { FileAttribute, ReadRequest } from './table-reader.js';
import { extent, type TableSource } from './table-source.js';

export interface Column {
  /** Its place in a row, from 0. */
  readonly index: number;
  readonly name: string;
  /** Its header is empty, so it counts only if it holds a value. */
  readonly unnamed: boolean;
  readonly attribute?: FileAttribute;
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

/** The file's columns, each with its attribute where the request has attributes. Generated ones are left out. */
export function findColumns(source: TableSource, request: ReadRequest, notes: string[]): Column[] {
  const where = place(request.fileName, source.headerLine);
  const width = extent(source.header);
  if (width > MAX_COLUMNS) {
    throw new UserError(`${where}: there are ${formatCount(width)} columns. The limit is ${formatCount(MAX_COLUMNS)}.`);
  }
  const names = source.header.slice(0, MAX_COLUMNS).map(headerName);
  const tooLong = names.filter((name) => Array.from(name).length > MAX_NAME_LENGTH);
  if (tooLong.length > 0) {
    const problem = (name: string): string =>
      `${where}: the column name ${shown(name)} is longer than ${MAX_NAME_LENGTH} characters.`;
    throw fileRefusal(request.fileName, tooLong.map(problem));
  }
  const columns = uniquelyNamed(names, notes);
  return request.attributes ? matched(columns, request, where, notes) : columns;
}

function uniquelyNamed(names: readonly string[], notes: string[]): Column[] {
  const written = new Set(names.map(nameKey));
  const given = new Set<string>();
  return names.map((header, index) => {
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
    return { index, name, unnamed: !header };
  });
}

function matched(columns: readonly Column[], request: ReadRequest, where: string, notes: string[]): Column[] {
  const missing = new Set(request.attributes);
  const attributeOf = new Map<Column, FileAttribute>();
  const generated = new Set<Column>();
  // Exact names go first, since a table may have both "Unit Count" and "UnitCount".
  for (const key of [nameKey, looseKey]) {
    const byKey = new Map([...missing].map((attribute) => [key(attribute.name), attribute]));
    const generatedKeys = new Set(request.generatedNames?.map(key));
    for (const column of columns) {
      if (attributeOf.has(column) || generated.has(column)) continue;
      const attribute = byKey.get(key(column.name));
      if (attribute && missing.delete(attribute)) attributeOf.set(column, attribute);
      else if (!attribute && generatedKeys.has(key(column.name))) generated.add(column);
    }
  }
  const missingNames = [...missing].map(({ name }) => name);
  const problems = [
    ...columns
      .filter((column) => !column.unnamed && !attributeOf.has(column) && !generated.has(column))
      .map(
        ({ name }) =>
          `${where}: the column "${name}" is not an attribute of the table.${suggestion(name, missingNames)}`,
      ),
    ...missingNames.map((name) => `${where}: the column "${name}" is missing.`),
  ];
  if (problems.length > 0) throw fileRefusal(request.fileName, problems);
  for (const { name } of generated) notes.push(`The column "${name}" was passed over: Millrace generates its values.`);
  return columns
    .filter((column) => !generated.has(column))
    .map((column) => ({ ...column, attribute: attributeOf.get(column) }));
}
