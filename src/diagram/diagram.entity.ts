import { Column } from 'typeorm';
import { RootEntity } from '../model/root.entity.js';

/** Where a table's top left corner was dragged to. */
export interface Position {
  readonly tableId: number;
  readonly x: number;
  readonly y: number;
}

/** The columns that an Analysis Model and an ERD share. */
export abstract class DiagramEntity extends RootEntity {
  @Column('integer', { name: 'table_ids', array: true })
  tableIds!: readonly number[];

  @Column('jsonb')
  positions!: readonly Position[];
}
