import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { DataRange, TableType } from '../engine/model.js';

@Entity('table')
export class TableEntity {
  @PrimaryColumn('integer')
  id!: number;

  /** Changes with the table, its attributes and its pipes, and never repeats, so that a loaded copy can be trusted. */
  @Column('integer')
  revision!: number;

  @Column('text')
  name!: string;

  @Column('text', { nullable: true })
  description!: string | null;

  @Column('text')
  type!: TableType;

  @Column('text', { name: 'default_data_range' })
  defaultDataRange!: DataRange;

  @Column('text', { name: 'output_filter', nullable: true })
  outputFilter!: string | null;
}
