import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { TableEntity } from '../../table/table.entity.js';

/** What a Database Exporter has beyond a table. It shares that table's id. */
@Entity('database_exporter')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'database_exporter_table', onDelete: 'CASCADE' })
export class DatabaseExporterEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer', { name: 'datasource_id', nullable: true })
  datasourceId!: number | null;

  @Column('text', { nullable: true })
  statement!: string | null;
}
