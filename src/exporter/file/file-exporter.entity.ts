import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { TableEntity } from '../../table/table.entity.js';

/** What a File Exporter has beyond a table. It shares that table's id. */
@Entity('file_exporter')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'file_exporter_table', onDelete: 'CASCADE' })
export class FileExporterEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('text')
  format!: 'csv' | 'xlsx' | 'json' | 'html';

  @Column('text')
  destination!: 'directory' | 'email' | 'fileTable';

  @Column('text', { nullable: true })
  directory!: string | null;

  @Column('integer', { name: 'file_table_id', nullable: true })
  fileTableId!: number | null;

  @Column('text', { name: 'file_name', nullable: true })
  fileName!: string | null;

  @Column('text', { nullable: true })
  recipients!: string | null;

  @Column('text', { nullable: true })
  subject!: string | null;

  @Column('text', { nullable: true })
  message!: string | null;

  @Column('integer', { name: 'mail_account_id', nullable: true })
  mailAccountId!: number | null;
}
