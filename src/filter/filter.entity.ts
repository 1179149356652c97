import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { Filter } from '../engine/filter/filter.js';
import { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';

@Entity('filter')
@Index('filter_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'filter_table', onDelete: 'CASCADE' })
export class FilterEntity extends TableChild {
  @Column('jsonb', { nullable: true })
  filter!: Filter | null;

  /** The table whose record `_form` is. */
  @Column('integer', { name: 'form_table_id', nullable: true })
  formTableId!: number | null;
}
