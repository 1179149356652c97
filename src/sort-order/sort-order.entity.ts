import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { ColumnSort } from '../engine/reading/screen.js';
import { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';

@Entity('sort_order')
@Index('sort_order_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'sort_order_table', onDelete: 'CASCADE' })
export class SortOrderEntity extends TableChild {
  @Column('jsonb')
  sort!: ColumnSort[];
}
