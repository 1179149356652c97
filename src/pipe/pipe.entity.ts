import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { Filter } from '../engine/filter/filter.js';
import type { AggregateAttribute, DataToRead, IndexKey, PassedAttribute, Pipe, SortKey } from '../engine/model.js';
import { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';

/** A pipe belongs to the table that it leads into. */
@Entity('pipe')
@Index('pipe_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'pipe_table', onDelete: 'CASCADE' })
@ForeignKey(() => TableEntity, ['sourceId'], ['id'], { name: 'pipe_source' })
export class PipeEntity extends TableChild implements Pipe {
  @Column('text')
  type!: Pipe['type'];

  @Column('integer', { name: 'source_id' })
  sourceId!: number;

  @Column('text', { name: 'data_to_read', nullable: true })
  dataToRead!: DataToRead | null;

  @Column('jsonb', { nullable: true })
  filter!: Filter | null;

  @Column('integer', { array: true })
  group!: readonly number[];

  @Column('jsonb')
  sort!: readonly SortKey[];

  @Column('boolean')
  mandatory!: boolean;

  @Column('jsonb')
  index!: readonly IndexKey[];

  @Column('boolean')
  enabled!: boolean;

  @Column('boolean')
  static!: boolean;

  @Column('jsonb')
  attributes!: readonly PassedAttribute[];

  @Column('integer', { name: 'from_offset', nullable: true })
  fromOffset!: number | null;

  @Column('integer', { name: 'to_offset', nullable: true })
  toOffset!: number | null;

  @Column('integer', { name: 'max_recordsets', nullable: true })
  maxRecordsets!: number | null;

  @Column('boolean', { name: 'read_future_data' })
  readFutureData!: boolean;

  @Column('boolean', { name: 'include_history' })
  includeHistory!: boolean;

  @Column('integer', { name: 'max_per_group', nullable: true })
  maxPerGroup!: number | null;

  @Column('jsonb')
  aggregates!: readonly AggregateAttribute[];

  @Column('boolean')
  multiplier!: boolean;

  @Column('text')
  strategy!: Pipe['strategy'];

  @Column('integer', { name: 'worker_size', nullable: true })
  workerSize!: number | null;

  @Column('integer', { name: 'max_workers', nullable: true })
  maxWorkers!: number | null;

  @Column('boolean', { name: 'data_expected' })
  dataExpected!: boolean;

  @Column('boolean', { name: 'allow_incomplete_recordsets' })
  allowIncompleteRecordsets!: boolean;

  @Column('text', { name: 'index_type' })
  indexType!: Pipe['indexType'];

  @Column('text', { name: 'extraction_filter', nullable: true })
  extractionFilter!: string | null;

  @Column('text', { name: 'on_no_match', nullable: true })
  onNoMatch!: Pipe['onNoMatch'];
}
