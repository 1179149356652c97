import { Column, Entity, ForeignKey, Index } from 'typeorm';
import type { DataRange } from '../engine/model.js';
import type { FormattingRule, ScreenColumn } from '../engine/reading/screen.js';
import type { Audience } from '../permissions/audience.js';
import { TableChild } from '../table/table-child.js';
import { TableEntity } from '../table/table.entity.js';
import type { DisplayType } from './display-types.js';

export interface ViewAttribute extends ScreenColumn {
  /** In a Form, the view that its value is picked from. */
  readonly selection?: { readonly tableId: number; readonly viewId: number };
}

@Entity('view')
@Index('view_by_table', ['tableId'])
@ForeignKey(() => TableEntity, ['tableId'], ['id'], { name: 'view_table', onDelete: 'CASCADE' })
export class ViewEntity extends TableChild {
  @Column('text', { name: 'display_type' })
  displayType!: DisplayType;

  /** With none, it shows all the table's. */
  @Column('jsonb')
  attributes!: ViewAttribute[];

  @Column('text', { name: 'data_range', nullable: true })
  dataRange!: DataRange | null;

  @Column('boolean', { name: 'include_history' })
  includeHistory!: boolean;

  @Column('boolean', { name: 'show_totals' })
  showTotals!: boolean;

  @Column('integer', { name: 'records_view_id', nullable: true })
  recordsViewId!: number | null;

  @Column('integer', { name: 'background_filter_id', nullable: true })
  backgroundFilterId!: number | null;

  @Column('integer', { name: 'filter_ids', array: true })
  filterIds!: number[];

  @Column('integer', { name: 'default_filter_id', nullable: true })
  defaultFilterId!: number | null;

  @Column('integer', { name: 'default_sort_order_id', nullable: true })
  defaultSortOrderId!: number | null;

  @Column('text', { nullable: true })
  search!: string | null;

  @Column('jsonb', { name: 'formatting_rules' })
  formattingRules!: FormattingRule[];

  @Column('integer', { name: 'action_ids', array: true })
  actionIds!: number[];

  @Column('jsonb', { name: 'viewed_by' })
  viewedBy!: Audience;

  @Column('jsonb', { name: 'changed_by' })
  changedBy!: Audience;
}
