import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import { TableEntity } from '../../table/table.entity.js';

@Entity('database_collector')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'database_collector_table', onDelete: 'CASCADE' })
export class DatabaseCollectorEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer', { name: 'datasource_id', nullable: true })
  datasourceId!: number | null;

  @Column('text', { nullable: true })
  statement!: string | null;
}
