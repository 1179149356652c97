import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { Filter } from '../engine/filter/filter.js';
import type { DataToRead, IndexKey, Pipe, SortKey } from '../engine/model.js';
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
}
