import { Column, PrimaryColumn } from 'typeorm';

/** The columns of whatever stands in one of a table's lists. */
export abstract class TableChild {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer', { name: 'table_id' })
  tableId!: number;

  /** Its place in the list, from 1. */
  @Column('integer')
  order!: number;

  @Column('text')
  name!: string;

  @Column('text', { nullable: true })
  description!: string | null;
}
