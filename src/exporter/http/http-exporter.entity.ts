import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import type { BodyType } from '../../datasource/http/request.js';
import { TableEntity } from '../../table/table.entity.js';

/** What an HTTP Exporter has beyond a table. It shares that table's id. */
@Entity('http_exporter')
@ForeignKey(() => TableEntity, ['id'], ['id'], { name: 'http_exporter_table', onDelete: 'CASCADE' })
export class HttpExporterEntity {
  @PrimaryColumn('integer')
  id!: number;

  @Column('integer', { name: 'datasource_id', nullable: true })
  datasourceId!: number | null;

  @Column('text')
  method!: string;

  @Column('text', { nullable: true })
  url!: string | null;

  @Column('text', { nullable: true })
  headers!: string | null;

  @Column('text', { name: 'body_type' })
  bodyType!: BodyType;

  @Column('text', { nullable: true })
  body!: string | null;

  @Column('integer', { name: 'batch_size', nullable: true })
  batchSize!: number | null;

  @Column('text', { nullable: true })
  envelope!: string | null;

  @Column('text', { name: 'success_expression', nullable: true })
  successExpression!: string | null;

  @Column('text', { name: 'on_failure' })
  onFailure!: 'stop' | 'continue';

  @Column('integer', { name: 'timeout_seconds' })
  timeoutSeconds!: number;

  @Column('integer')
  retries!: number;
}
