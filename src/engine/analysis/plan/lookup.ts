import type { BoundList } from '../../../expression/bindings.js';
import { attributeReference, type TypedSql } from '../../../expression/index.js';
import { join, NOTHING, sql, type Sql } from '../../../platform/sql.js';
import { columnType, isText, type ScalarType } from '../../../platform/value-type.js';
import type { Condition } from '../../filter/filter.js';
import { byId, type IndexKey } from '../../model.js';
import { Columns, type Names } from './columns.js';
import { groupedList } from './grouped-list.js';
import type { Layers } from './layers.js';
import type { PipeReader } from './pipe-reader.js';

export interface Lookup {
  list(attributeId: number): BoundList;
  recordCount(): Sql;
}

export interface LookupInput {
  readonly reader: PipeReader;
  readonly evaluate: (owner: IndexKey | Condition) => TypedSql;
  /** Whether the filter uses the record being built. */
  readonly filtersPerRecord: boolean;
  /** Whether so few records are built that it pays to group only their keys' matches. */
  readonly isSample: boolean;
}

/**
 * Joins a look-up onto the statement. Its matches are grouped first, so it never adds or drops a record: by their key
 * where the filter is the same for every record, and otherwise by the record that they match.
 */
export function joinLookup(
  { reader, evaluate, filtersPerRecord, isSample }: LookupInput,
  layers: Layers,
  names: Names,
): Lookup {
  const keys = reader.pipe.index.map((key) => {
    const [stored, wanted] = [reader.attribute(key.attributeId), evaluate(key)];
    const type = commonType(stored.type, wanted.type);
    return { stored: asKey(stored, type), wanted: asKey(wanted, type) };
  });
  const filter = reader.filter(evaluate);
  const columns = new Columns(names, 'found');
  const found = columns.add(sql`count(*)`);
  const allOf = (conditions: Sql[]): Sql => join([sql`true`, ...conditions], sql` and `);

  if (filtersPerRecord) {
    const position = columns.add(sql`_position`);
    const matches = allOf([...keys.map(({ stored, wanted }) => sql`${stored} = ${wanted}`), sql`(${filter})`]);
    layers.join(
      (below, passed) => sql`select ${passed}, matches.* from ${below} left join (
    select ${join(columns.selected)} from ${below} join ${reader.relation()} on ${matches} group by _position
  ) matches on ${position} = _position`,
      columns,
    );
  } else {
    const matches = allOf(keys.map(({ stored, wanted }) => sql`${columns.add(stored)} = ${wanted}`));
    const grouping = keys.length > 0 ? sql`group by ${join(keys.map(({ stored }) => stored))}` : NOTHING;
    const among = (below: Sql): Sql[] =>
      isSample ? keys.map(({ stored, wanted }) => sql`${stored} = any (array(select ${wanted} from ${below}))`) : [];
    layers.join(
      (below, passed) => sql`select ${passed}, matches.* from ${below} left join (
    select ${join(columns.selected)} from ${reader.relation()} where ${allOf([sql`(${filter})`, ...among(below)])} ${grouping}
  ) matches on ${matches}`,
      columns,
    );
  }

  const recordCount = (): Sql => sql`coalesce(${found}, 0)`;
  const list = (attributeId: number): BoundList => {
    const attribute = byId(reader.input.attributes, attributeId);
    return groupedList({
      label: attributeReference(reader.pipe.name, attribute.name),
      valueType: attribute,
      value: reader.attribute(attributeId).sql,
      keys: keys.map(({ wanted }) => wanted),
      order: () => reader.order(),
      count: recordCount,
      add: (aggregate) => columns.add(aggregate),
    });
  };
  return { list, recordCount };
}

/** The type in which two keys are compared. Matches are grouped in it too, or two groups could equal one value. */
function commonType(own: ScalarType, other: ScalarType | 'null'): ScalarType {
  if (other === 'null' || isText(own) || own === other) return own;
  const either = (type: ScalarType): boolean => own === type || other === type;
  return either('date') ? 'date' : either('float') ? 'float' : 'decimal';
}

function asKey(value: TypedSql, type: ScalarType): Sql {
  return value.type === type ? value.sql : sql`((${value.sql})::${columnType({ type })})`;
}
