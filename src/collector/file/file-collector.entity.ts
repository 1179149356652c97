import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import type { FileCollector } from '../../engine/collecting/collector.js';
import type { TableSource } from '../../formats/table-source.js';
import { TableEntity } from '../../table/table.entity.js';

export type FileType = TableSource['format'] | 'automatic' | 'fileDetailsOnly';

@Entity('file_collector')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'file_collector_table', onDelete: 'CASCADE' })
export class FileCollectorEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('text', { name: 'source_type' })
  sourceType!: FileCollector['sourceType'];

  @Column('text', { nullable: true })
  directory!: string | null;

  @Column('text', { name: 'file_pattern', nullable: true })
  filePattern!: string | null;

  @Column('boolean', { name: 'sub_directories' })
  subDirectories!: boolean;

  @Column('text', { nullable: true })
  tag!: string | null;

  @Column('text', { name: 'file_type' })
  fileType!: FileType;

  @Column('text', { name: 'entry_pattern', nullable: true })
  entryPattern!: string | null;

  @Column('text', { nullable: true })
  sheet!: string | null;

  @Column('text', { nullable: true })
  widths!: string | null;

  @Column('integer', { name: 'header_row', nullable: true })
  headerRow!: number | null;

  @Column('integer', { name: 'footer_rows', nullable: true })
  footerRows!: number | null;

  @Column('text', { name: 'record_path', nullable: true })
  recordPath!: string | null;

  @Column('text', { nullable: true })
  encoding!: string | null;

  @Column('text', { name: 'decimal_mark', nullable: true })
  decimal!: '.' | ',' | null;

  @Column('text', { name: 'date_format', nullable: true })
  dateFormat!: string | null;

  @Column('text', { name: 'time_zone', nullable: true })
  timeZone!: string | null;

  @Column('boolean', { name: 'ignore_other_columns' })
  ignoreOtherColumns!: boolean;

  @Column('integer', { name: 'minimum_files' })
  minimumFiles!: number;

  @Column('integer', { name: 'maximum_files', nullable: true })
  maximumFiles!: number | null;

  @Column('integer', { name: 'settle_seconds' })
  settleSeconds!: number;

  @Column('text', { name: 'archive_directory', nullable: true })
  archiveDirectory!: string | null;

  @Column('text', { name: 'error_directory', nullable: true })
  errorDirectory!: string | null;
}
