import type { Context } from '../../platform/context.js';
import { findNamed } from '../../platform/names.js';
import { may } from '../../platform/permissions.js';
import { sql } from '../../platform/sql.js';
import type { Model } from '../model.js';
import type { Recordset } from '../recordsets/recordset.entity.js';
import type { Extent } from '../storage/pin.js';
import { recordsSql } from '../storage/records.js';
import { RESTRICTED, type Explanation } from './computed.js';
import { pastPin } from './past-pin.js';
import type { Asking, Inputs, TracedRecord } from './step.js';
import { numbersSql, readStored } from './stored-records.js';

/** The originals of some records of a copied or moved recordset. Undefined where it is neither. */
export async function explainCopied(
  { db, actor }: Context,
  model: Model,
  recordset: Recordset,
  records: readonly TracedRecord[],
  { attributeId }: Asking,
): Promise<Explanation[] | undefined> {
  const [copy] = await db.rows<{ tableId: number; extent: Extent; records: number }>(sql`
    select table_id as "tableId", extent, records::float8 from millrace.copied_recordset where recordset_id = ${recordset.id}`);
  if (!copy) return undefined;
  const only = (note: string): Explanation[] => records.map(() => ({ inputs: [], notes: [note] }));
  const source = model.tables.get(copy.tableId);
  if (!source) return only('The table that it was copied from has been deleted.');
  if (!may(actor, 'view', source)) return only(RESTRICTED);
  const { pinned, fate } = await pastPin(db, { ...copy, ...copy.extent }, recordset.completedAt ?? recordset.toDate);
  // A copy's positions count its originals, so with any of those gone none can be found.
  const rows = await db.textRows(sql`
    select * from (select row_number() over (order by _place) as position, _version, count(*) over () as total
      from (${recordsSql(pinned, [])}) records) numbered
    where total = ${copy.records} and position = any (${numbersSql(records.map((each) => each.source))})`);
  if (fate.purged || rows.length === 0)
    return only(
      `Records of ${source.name} that it was copied from have since been ${fate.purged ? 'purged' : 'deleted'}.`,
    );
  const versions = new Map(rows.map(([position, version]) => [Number(position), Number(version)]));
  const originals = await readStored(db, source, [...versions.values()]);
  return records.map((record) => {
    const original = originals.get(versions.get(record.source ?? 0) ?? 0);
    const name = record.attributes.find(({ id }) => id === attributeId)?.name;
    const same = name === undefined ? undefined : findNamed(source.attributes, name);
    const inputs: Inputs = {
      ...{ pipeId: 0, pipe: 'original', isLookup: false, tableName: source.name, total: 1, offset: 0, notes: [] },
      ...{ records: original ? [original] : [], attributeIds: same ? [same.id] : [] },
    };
    return { inputs: [inputs], notes: [] };
  });
}
