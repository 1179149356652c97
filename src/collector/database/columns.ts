import type { SourceColumn, Statement } from '../../datasource/database/session.js';
import type { Ask } from '../../engine/collecting/ask.js';
import type { Attribute, Table } from '../../engine/model.js';
import { looseKey } from '../../formats/columns.js';
import { nameKey, suggestion } from '../../platform/names.js';
import { UserError } from '../../platform/user-error.js';
import { isText, SCALAR_TYPES, type ScalarType } from '../../platform/value-type.js';

/** The other types that hold a value of each type unchanged, or else refuse it. Text holds any. */
const ALSO_FITS: Partial<Record<ScalarType, readonly ScalarType[]>> = {
  integer: ['decimal', 'trueFalse'],
  decimal: ['integer'],
  float: ['decimal', 'integer'],
  date: ['datetime'],
};

export function statementOf({ statement = [] }: Ask['pieces']): Statement {
  return {
    text: statement.filter((piece) => typeof piece === 'string'),
    parameters: statement
      .filter((piece) => typeof piece !== 'string')
      .map((piece) => ({
        type: piece.type === 'null' ? 'string' : piece.type,
        value: 'items' in piece ? piece.items : piece.value,
      })),
  };
}

/** The attribute that each of a statement's columns fills, by name whatever the case or spacing; null for the others. */
export function matchColumns({ name, attributes }: Table, columns: readonly SourceColumn[]): (number | null)[] {
  const filled = new Map<SourceColumn, Attribute>();
  const problems: string[] = [];
  const names = columns.map((column) => column.name);
  for (const attribute of attributes) {
    const among = (key: (name: string) => string): SourceColumn[] =>
      columns.filter((column) => key(column.name) === key(attribute.name));
    const [column, second] = among(nameKey).length > 0 ? among(nameKey) : among(looseKey);
    if (!column || filled.has(column))
      problems.push(`It has no column "${attribute.name}".${suggestion(attribute.name, names)}`);
    else if (second) problems.push(`It has two columns named "${column.name}". Give one another name, with AS.`);
    else if (fits(column.type, attribute.type)) filled.set(column, attribute);
    else {
      const [own, wanted] = [SCALAR_TYPES[column.type].label, SCALAR_TYPES[attribute.type].label];
      problems.push(
        `Its column "${column.name}" is of type ${own}, and the attribute of type ${wanted}. Change the attribute, or cast the column.`,
      );
    }
  }
  if (problems.length > 0) throw new UserError(`The statement of ${name} does not fit its attributes.`, problems);
  return columns.map((column) => filled.get(column)?.id ?? null);
}

function fits(from: ScalarType, to: ScalarType): boolean {
  return from === to || isText(to) || (ALSO_FITS[from]?.includes(to) ?? false);
}
