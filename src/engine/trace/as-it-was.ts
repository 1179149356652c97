import type { Database } from '../../platform/database/database.js';
import { sql } from '../../platform/sql.js';
import { FILE_VARIABLES } from '../collecting/file-variables.js';
import { UID, type Attribute, type Column, type Model, type Pipe, type Table } from '../model.js';

/** What `recordsets/definition.ts` stores. */
interface Content extends Partial<Omit<Table, 'attributes' | 'pipes'>> {
  readonly attributes: readonly (Column & Partial<Attribute>)[];
  readonly pipes: readonly StoredPipe[];
}

/** It lacks some of what `PIPE_DEFAULTS` gives. */
interface StoredPipe extends Pipe {
  readonly sourceAttributes: readonly Column[];
  readonly inMemory: Content | null;
  readonly collector?: { readonly sourceType?: string };
}

/** The model as one recordset's definition saw it: its table, and stand-ins for that table's sources. */
export interface PastModel extends Model {
  readonly table: Table;
  readonly collectorIds: ReadonlySet<number>;
}

/** Its recordsets are chosen already, and what would fail or warn did not stop it. */
const PIPE_DEFAULTS: Partial<Pipe> = {
  ...{ enabled: true, static: true, dataToRead: null, fromOffset: null, toOffset: null, maxRecordsets: null },
  ...{ readFutureData: false, allowIncompleteRecordsets: false, dataExpected: false },
  onNoMatch: 'allow',
};

const PLAIN_TABLE: Table = {
  ...{ id: 0, name: '', enabled: true, type: 'calculate', period: 'transactional', static: false, startDate: null },
  ...{ defaultDataRange: 'latest', inputMultiplier: null, outputMultiplier: null, outputFilter: null },
  ...{ trackSupersededData: true, supersedePipeId: null, retireWhen: null, auditManualChanges: false },
  ...{ storageType: 'database', primaryKeyGenerator: 'internal', primaryKeySequenceId: null, inMemoryCacheSize: null },
  ...{ allowPartialSetProcessing: false, preventParallelProcessing: false, runAlone: false, keyTolerances: [] },
  ...{ retainAll: true, keepDays: null, keepRecordsets: null, keepSupersededDays: null, deleteFilter: null },
  ...{ keepSupersededRecordsets: null, attributes: [], pipes: [] },
};

/** Tables have the names that they have now, and attributes those that they had. */
export async function modelAsItWas(db: Database, now: Model, definitionId: number): Promise<PastModel> {
  const { tableId, content } = await db.row<{ tableId: number; content: Content & { timeZone: string } }>(
    sql`select table_id as "tableId", content from millrace.definition where id = ${definitionId}`,
  );
  const tables = new Map<number, Table>();
  const collectorIds = new Set<number>();
  const plain = (id: number): Table => ({ ...PLAIN_TABLE, id, name: now.tables.get(id)?.name ?? 'a deleted table' });

  const addSource = ({ sourceId, sourceAttributes, inMemory, collector }: StoredPipe): void => {
    if (collector) collectorIds.add(sourceId);
    if (tables.has(sourceId)) return;
    if (inMemory) return void add(sourceId, inMemory, 'inMemory');
    // A definition leaves out a source's limits. Only Precision decides how a value is stored.
    const precisionOf = ({ id, type }: Column): number | null | undefined =>
      now.tables.get(sourceId)?.attributes.find((each) => each.id === id && each.type === type)?.precision;
    const columns = [...sourceAttributes, ...(collector?.sourceType ? FILE_VARIABLES : [])];
    const attributes = columns.map((each) => ({ ...UID, ...each, precision: precisionOf(each) }));
    tables.set(sourceId, { ...plain(sourceId), attributes });
  };

  const add = (id: number, stored: Content, storageType: Table['storageType']): Table => {
    const table: Table = {
      ...{ ...plain(id), ...stored, storageType, period: 'transactional', defaultDataRange: 'latest' },
      attributes: stored.attributes.map((each) => ({ ...UID, ...each })),
      pipes: stored.pipes.map((each) => ({ ...each, ...PIPE_DEFAULTS })),
    };
    tables.set(id, table);
    stored.pipes.forEach(addSource);
    return table;
  };

  const table = add(tableId, content, 'database');
  const system = { ...now.system, timeZone: content.timeZone };
  return { table, tables, collectorIds, system, sequences: now.sequences };
}
