import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { TableEntity } from '../table/table.entity.js';

/** What a file table has beyond a table. It shares that table's id. */
@Entity('file_table')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'file_table_table', onDelete: 'CASCADE' })
export class FileTableEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('text', { name: 'file_location', nullable: true })
  fileLocation!: string | null;

  @Column('boolean', { name: 'read_only' })
  readOnly!: boolean;
}
